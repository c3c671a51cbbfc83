//! Each limit from both sides, on the 2 MiB stack that Rust gives a new thread.

use std::collections::BTreeMap;

use anno::{ProblemKind, UnknownKeys, Value};

use super::*;

#[derive(Reflect, Debug, PartialEq)]
#[anno(transparent)]
struct Tree(Vec<Tree>);

#[derive(Reflect, Debug, PartialEq)]
struct Empty {}

/// Tables inside each other, with `{key = ..}` or as lists. Lua's parser could not nest so deep.
fn nested(levels: usize, key: Option<&str>) -> [Input; 2] {
    let wrap = key.map_or("{t}".into(), |key| format!("{{{key} = t}}"));
    let text = match key {
        Some(key) => nest(levels - 1, &format!("{{\"{key}\":"), "{}", "}"),
        None => nest(levels, "[", "", "]"),
    };
    [script(&format!("local t = {{}}; for _ = 2, {levels} do t = {wrap} end; return t")), json(&text)]
}

/// The one problem of a read that met a limit: the length of its path, and its message.
#[track_caller]
fn limit<T: Reflect>(input: &Input, options: &Options) -> (usize, String) {
    let report = input.report::<T>(options);
    let [problem] = report.problems() else { panic!("{report}") };
    assert_eq!(problem.kind(), ProblemKind::Limit, "{report}");
    (problem.path().segments().len(), problem.message().into())
}

fn nests_100_deep<T: Reflect>(key: Option<&str>) {
    for input in nested(100, key) {
        input.read::<T>().unwrap();
    }
    let message = "this is nested deeper than the limit of 100 levels (max_depth)";
    for input in [nested(101, key), nested(20_000, key)].concat() {
        assert_eq!(limit::<T>(&input, &Options::new()), (100, message.into()));
    }
}

#[test]
fn nesting_ends_at_100_levels() {
    #[derive(Reflect)]
    struct Chain {
        next: Option<Box<Child<Chain>>>,
    }
    #[derive(Reflect)]
    #[anno(untagged)]
    enum Union {
        Leaf(u8),
        Map(BTreeMap<String, Union>),
        List(Vec<Union>),
    }
    on_stack(2, || {
        nests_100_deep::<Tree>(None);
        nests_100_deep::<Value>(None);
        nests_100_deep::<Value>(Some("next"));
        nests_100_deep::<Chain>(Some("next"));
        nests_100_deep::<Union>(Some("next"));
    });
}

#[test]
fn the_host_can_change_the_nesting_limit() {
    on_stack(8, || {
        for levels in [3, 300] {
            let options = Options::new().max_depth(levels).max_stack(7 << 20);
            for (at, past) in nested(levels, None).iter().zip(nested(levels + 1, None)) {
                at.read_with::<Tree>(&options).unwrap();
                assert_eq!(limit::<Tree>(&past, &options).0, levels);
            }
        }
    });
}

#[test]
fn the_stack_limit_holds_when_nesting_has_none() {
    on_stack(2, || {
        for input in nested(20_000, None) {
            let (depth, message) = limit::<Value>(&input, &Options::new().max_depth(usize::MAX));
            assert!(depth > 100 && message.contains("stack"), "{depth} {message}");
        }
    });
}

#[test]
fn a_type_that_recurses_without_a_table_meets_the_stack_limit() {
    #[derive(Reflect)]
    #[anno(transparent)]
    struct Endless(#[anno(single_or_list)] Vec<Endless>);
    on_stack(2, || {
        let message = "this is nested so deeply that it passes the stack limit of 1 MiB (max_stack)";
        for input in [lua("1"), json("1")] {
            assert_eq!(limit::<Endless>(&input, &Options::new()), (0, message.into()));
        }
    });
}

#[test]
fn json_under_an_unknown_key_has_the_same_limits() {
    on_stack(2, || {
        let [_, deep] = nested(20_000, None);
        assert_eq!(limit::<Empty>(&deep.under("x"), &Options::new()).0, 100);
    });
}

#[test]
fn values_are_counted_exactly() {
    let options = Options::new().max_values(1000);
    let list = |len| {
        let filled = format!("local t = {{}}; for i = 1, {len} do t[i] = 0 end; return t");
        [script(&filled), json(&format!("{:?}", vec![0; len]))]
    };
    for (at, past) in list(1000).iter().zip(list(1001)) {
        assert_eq!(at.read_with::<Vec<u8>>(&options).unwrap().value.len(), 1000);
        let message = "the input has more than the limit of 1000 values (max_values)";
        assert_eq!(limit::<Holder<Vec<u8>>>(&past.under("held"), &options), (1, message.into()));
        assert_eq!(limit::<Vec<u8>>(&past, &options), (0, message.into()));
    }
}

fn doubled(times: usize) -> Input {
    script(&format!("local t = {{}}; for _ = 1, {times} do t = {{t, t}} end; return t"))
}

#[test]
fn a_table_doubled_forty_times_meets_the_value_limit() {
    on_stack(2, || {
        let options = Options::new().max_values(20_000);
        doubled(13).read_with::<Tree>(&options).unwrap();
        let message = "the input has more than the limit of 20000 values (max_values)";
        assert_eq!(limit::<Tree>(&doubled(40), &options).1, message);
        assert_eq!(limit::<Value>(&doubled(40), &options).1, message);
    });
}

#[test]
fn a_table_doubled_forty_times_is_not_walked_under_an_unknown_key() {
    let options = Options::new().max_values(1);
    assert_eq!(lines(&doubled(40).under("x").report::<Empty>(&options)), ["x: unknown key"]);
    let warned = doubled(40).under("x").read_with::<Empty>(&options.unknown_keys(UnknownKeys::Warn));
    assert_eq!(warned.unwrap().warnings.warning_count(), 1);
}

fn megabyte_strings(count: usize) -> Input {
    script(&format!("local s, t = string.rep('x', 1e6), {{}}; for i = 1, {count} do t[i] = s end; return t"))
}

#[test]
fn a_shared_string_counts_each_time() {
    let options = Options::new().max_memory(8 << 20);
    assert_eq!(megabyte_strings(8).read_with::<Vec<String>>(&options).unwrap().value.len(), 8);
    let message = "[9]: the input needs more than the memory limit of 8 MiB (max_memory)";
    for count in [9, 10_000] {
        assert_eq!(lines(&megabyte_strings(count).report::<Vec<String>>(&options)), [message]);
        assert_eq!(lines(&megabyte_strings(count).report::<Value>(&options)), [message]);
    }
}

#[test]
fn a_shared_string_counts_where_it_has_the_wrong_type_too() {
    let (input, options) = (megabyte_strings(10_000), Options::new().max_memory(8 << 20));
    let expected = (1, "the input needs more than the memory limit of 8 MiB (max_memory)".to_string());
    assert_eq!(limit::<Vec<bool>>(&input, &options), expected);
    assert_eq!(limit::<Vec<Empty>>(&input, &options), expected);
    assert_eq!(limit::<Vec<Tree>>(&input, &options), expected);
    assert_eq!(limit::<Vec<Untagged<u8>>>(&input, &options), expected);
}

#[test]
fn small_input_for_a_large_type_counts_as_what_it_builds() {
    #[derive(Reflect)]
    struct Page {
        bytes: Option<[u8; 1000]>,
    }
    #[derive(Reflect)]
    struct BoxedParent {
        #[anno(flatten)]
        page: Box<Page>,
    }
    fn holds_9_but_not_11<T: Reflect>() {
        let options = Options::new().max_memory(10_000);
        let pages = |count| {
            [lua(&format!("{{{}}}", "{},".repeat(count))), json(&format!("[{}]", "{},".repeat(count)))]
        };
        for (few, many) in pages(9).iter().zip(pages(11)) {
            few.read_with::<Vec<T>>(&options).unwrap();
            let message = "the input needs more than the memory limit of 10000 bytes (max_memory)";
            assert_eq!(limit::<Vec<T>>(&many, &options), (1, message.into()));
        }
    }
    holds_9_but_not_11::<Page>();
    holds_9_but_not_11::<Box<Page>>();
    holds_9_but_not_11::<BoxedParent>();
}

#[test]
fn a_report_keeps_100_problems_and_counts_the_rest() {
    let booleans = |count| {
        [lua(&format!("{{{}}}", "true,".repeat(count))), json(&format!("[{}]", "true,".repeat(count)))]
    };
    for (count, ending) in [(100, None), (101, Some("  and 1 more")), (5000, Some("  and 4900 more"))] {
        for (input, last) in booleans(count).iter().zip(["[100]", "[99]"]) {
            let report = input.report::<Vec<u8>>(&Options::new());
            assert_eq!((report.error_count(), report.problems().len()), (count, 100));
            assert_eq!(report.problems()[99].path().to_string(), last);
            assert_eq!(report.to_string().lines().nth(101), ending);
        }
    }
    assert_eq!(booleans(200)[0].report::<Vec<u8>>(&Options::new().max_problems(150)).problems().len(), 150);
}

#[test]
fn nothing_is_sized_from_the_length_operator() {
    #[derive(Reflect)]
    struct Sparse {
        #[anno(sparse)]
        of: Vec<u64>,
    }
    let input = script("local t = {}; for i = 30, 0, -1 do t[2^i] = i end; return t");
    let options = Options::new().max_values(100).max_memory(10_000);
    let report = input.report::<Vec<u64>>(&options);
    assert_eq!(
        (report.error_count(), &*lines(&report)[0]),
        (29, "[3]: this item is missing, and a list cannot have holes")
    );
    let sparse = input.under("of").read_with::<Sparse>(&options).unwrap().value.of;
    assert_eq!(sparse, (0..=30).collect::<Vec<_>>());
    assert!(sparse.capacity() < 100);
}

#[test]
#[ignore = "builds up to 1 GiB at the default limits, and is slow in a debug build"]
fn the_default_limits_hold_at_full_size() {
    on_stack(2, || {
        let options = Options::new();
        assert_eq!(megabyte_strings(1000).read::<Vec<String>>().unwrap().len(), 1000);
        let memory = "[1074]: the input needs more than the memory limit of 1 GiB (max_memory)";
        assert_eq!(lines(&megabyte_strings(10_000).report::<Vec<String>>(&options)), [memory]);

        let values = "the input has more than the limit of 16000000 values (max_values)";
        let zeros = |count| json(&format!("[{}]", "0,".repeat(count)));
        assert_eq!(zeros(16_000_000).read::<Vec<u8>>().unwrap().len(), 16_000_000);
        assert_eq!(limit::<Vec<u8>>(&zeros(16_000_001), &options).1, values);
        assert_eq!(limit::<Tree>(&doubled(40), &options).1, values);
    });
}
