//! Numbers have the same bits and the same text everywhere.

use crate::eval;

#[test]
fn maths_comes_from_libm() {
    for (expression, expected) in [
        ("math.sin(1e22)", libm::sin(1e22)),
        ("math.cos(2)", libm::cos(2.0)),
        ("math.exp(1)", libm::exp(1.0)),
        ("math.log(8, 2)", 3.0),
        ("math.log(5, 3)", libm::log(5.0) / libm::log(3.0)),
        ("math.atan(1, -1)", libm::atan2(1.0, -1.0)),
        ("math.pow(2, 0.1)", libm::pow(2.0, 0.1)),
    ] {
        assert_eq!(eval::<f64>(&format!("return {expression}")), expected, "{expression}");
    }
    // glibc gives other last bits for some of these.
    let powers: Vec<f64> = eval("local all = {} for n = 1, 3000 do all[n] = n ^ 1.3 end return all");
    assert!(powers.into_iter().eq((1..=3000).map(|n| libm::pow(n.into(), 1.3))));
}

#[test]
fn a_nan_has_one_spelling() {
    let source = "local all = {} for i, nan in ipairs{0/0, -(0/0), math.huge - math.huge, (('d'):unpack(('\\xff'):rep(8)))} do
        all[i] = tostring(nan) .. nan .. ('%f%+g%G%a%5.1e'):format(nan, nan, nan, nan, nan) .. table.concat{nan}
          .. ('%x %x'):format(('i8I4'):unpack(('df'):pack(nan, nan))) end return all";
    assert_eq!(eval::<Vec<String>>(source), ["nannannannannannan  nannan7ff8000000000000 7fc00000"; 4]);
}

#[test]
fn text_is_as_the_c_standard_says() {
    for (form, number, expected) in [
        ("%.14g", "0.1 + 0.2", "0.3"),
        ("%.14g", "1e15", "1e+15"),
        ("%g", "0.00001234", "1.234e-05"),
        ("%g", "0.0001234", "0.0001234"),
        ("%g", "100000", "100000"),
        ("%g", "999999.5", "1e+06"),
        ("%#.3g", "1", "1.00"),
        ("%.0f", "2.5", "2"),
        ("%#.0f", "3.5", "4."),
        ("%.0e", "25", "2e+01"),
        ("%+08.2f", "-0.0", "-0000.00"),
        ("%-8.1E", "1e-300", "1.0E-300"),
        ("%05f", "-math.huge", " -inf"),
        ("% a", "1.5", " 0x1.8p+0"),
        ("%.1A", "1.09375", "0X1.2P+0"),
        ("%010a", "5e-324", "0x0.0000000000001p-1022"),
        ("%010a", "0", "0x00000p+0"),
        ("%q", "0.1", "0x1.999999999999ap-4"),
        ("%d", "math.mininteger", "-9223372036854775808"),
    ] {
        assert_eq!(
            eval::<String>(&format!("return ('{form}'):format({number})")),
            expected,
            "{form} of {number}"
        );
    }
    let source =
        "return {tonumber(' -1.5e1 '), tonumber('.5'), tonumber('5.'), tonumber('0x.8p1'), tonumber('1e999'),
        tonumber('1e') or tonumber('.') or tonumber('1,5') or tonumber('inf') or tonumber('1.2.3') or 0}";
    assert_eq!(eval::<Vec<f64>>(source), [-15.0, 0.5, 5.0, 1.0, f64::INFINITY, 0.0]);
}

/// The shell's `printf` is the C library's. It takes a hexadecimal float exactly.
#[test]
#[cfg(target_os = "linux")]
fn text_matches_the_c_librarys() {
    let mut random = fastrand::Rng::with_seed(7);
    let cases = std::iter::repeat_with(|| {
        let flags: String = "-+#0 ".chars().filter(|_| random.u8(..4) == 0).collect();
        let conversion = random.choice(['e', 'E', 'f', 'g', 'G']).unwrap();
        // glibc drops a zero that `%#g` should keep, where rounding carries into the exponent.
        let flags = flags.replace(if conversion.eq_ignore_ascii_case(&'g') { "#" } else { "_" }, "");
        let exponent = if random.bool() { random.i32(-20..20) } else { random.i32(-1070..960) };
        let number = format!("0x{:x}p{exponent}", random.u64(..1 << 53) >> random.u32(..53));
        (format!("%{flags}{}.{}{conversion}", random.u8(1..30), random.u8(..25)), number)
    });
    let cases: Vec<_> = cases.take(3000).collect();
    let forms: String = cases.iter().map(|(form, _)| format!("{form}\n")).collect();
    let mut printf = std::process::Command::new("printf");
    let output =
        printf.env("LC_ALL", "C").arg(&forms).args(cases.iter().map(|case| &case.1)).output().unwrap();
    let calls: String = cases.iter().map(|(form, number)| format!("('{form}'):format({number}),")).collect();
    let ours: Vec<String> = eval(&format!("return {{{calls}}}"));
    assert_eq!(ours, String::from_utf8(output.stdout).unwrap().lines().collect::<Vec<_>>());
}
