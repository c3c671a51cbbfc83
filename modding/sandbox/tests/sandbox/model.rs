//! A plain model of a table, and a comparison with the real one over any sequence of steps. The fuzz target `tables`
//! uses it too.

use std::collections::BTreeSet;

use anno::lua::mlua::{Function, Table};
use anno::sandbox::__private::heap::{Baseline, Capture, HeapSnapshot, Image, Step, rebuild, rewind};
use anno::sandbox::{Limits, Sandbox};

/// A key is a number here. Those from `OTHERS` on stand for strings, floats, booleans and tables. A string is made
/// anew each time, so that the collector can take it in between.
const OTHERS: i64 = 1000;

const HELPERS: &str = "local objects, numbers = {}, {}
    for n = 1000, 1300 do objects[n] = {} numbers[objects[n]] = n end
    local function key(n)
      if n == nil or n < 1000 then return n end
      if n % 5 == 0 then return 'k' .. n elseif n % 5 == 1 then return ('long'):rep(20) .. n end
      if n % 5 == 2 then return n + 0.5 elseif n == 1003 then return false end
      return objects[n]
    end
    local function number(k)
      if type(k) == 'string' then return tonumber(k:match('%d+')) elseif k == false then return 1003 end
      return numbers[k] or k and math.floor(k)
    end
    return {
      objects = objects,
      set = function(t, n, value) t[key(n)] = value end,
      next = function(t, n) local is_ok, k = pcall(next, t, key(n)) return is_ok, is_ok and number(k) or nil end,
      new = function(count, holes)
        local items = {}
        for i = 1, count do items[i] = (holes >> i % 8) & 1 == 0 and i or nil end
        return { table.unpack(items, 1, count) }
      end,
      all = function(t)
        local all = { #t }
        for k, value in pairs(t) do
          assert(t[k] == value)
          table.insert(all, number(k))
          table.insert(all, value)
        end
        return all
      end,
    }";

#[derive(Default)]
struct Model {
    list: Vec<Option<i64>>,
    /// Each value, or else how many entries had been added when it was removed.
    entries: Vec<(i64, Result<i64, usize>)>,
    additions: usize,
    /// The keys that the list has given up in this run.
    given_up: BTreeSet<i64>,
}

impl Model {
    fn set(&mut self, key: i64, value: Option<i64>) {
        let (length, place) = (self.list.len() as i64, self.entries.iter().position(|entry| entry.0 == key));
        match value {
            _ if (1..=length).contains(&key) => self.list[key as usize - 1] = value,
            None => {
                let live = place.filter(|&place| self.entries[place].1.is_ok());
                live.inspect(|&place| self.entries[place].1 = Err(self.additions));
            }
            Some(_) if key == length + 1 && self.is_sparse() => {
                let kept = self.list.iter().position(Option::is_none).unwrap();
                let moved = self.list.drain(kept..).zip(kept as i64 + 1..);
                self.entries.splice(..0, moved.filter_map(|(value, key)| Some((key, Ok(value?)))));
                self.given_up.clear();
                self.set(key, value);
            }
            Some(_) if key == length + 1 => {
                self.entries.retain(|entry| entry.0 != key);
                self.list.push(value);
                let follows = |entry: &(i64, Result<_, _>), length: usize| {
                    entry.0 == length as i64 + 1 && entry.1.is_ok()
                };
                while let Some(place) = self.entries.iter().position(|entry| follows(entry, self.list.len()))
                {
                    self.list.push(self.entries.remove(place).1.ok());
                }
            }
            Some(value) if let Some(place) = place.filter(|&place| self.entries[place].1.is_ok()) => {
                self.entries[place].1 = Ok(value);
            }
            Some(value) => {
                self.entries.retain(|entry| entry.0 != key);
                self.entries.push((key, Ok(value)));
                self.additions += 1;
            }
        }
        self.trim();
    }

    fn trim(&mut self) {
        while self.list.last() == Some(&None) {
            self.given_up.insert(self.list.len() as i64);
            self.list.pop();
        }
    }

    fn is_sparse(&self) -> bool {
        self.list.len() >= 64
            && self.list.iter().filter(|item| item.is_none()).count() > self.list.len() / 4 * 3
    }

    fn slots(&self) -> impl Iterator<Item = (i64, Option<i64>)> {
        (1..).zip(self.list.iter().copied()).chain(self.entries.iter().map(|&(key, value)| (key, value.ok())))
    }

    /// Whether `next` can go on from a key, and the key that it gives.
    fn next(&self, key: Option<i64>) -> (bool, Option<i64>) {
        let is_usable =
            |entry: &(i64, Result<i64, usize>)| entry.1.err().is_none_or(|at| self.additions - at <= 15);
        let place = match key {
            None => 0,
            Some(key) if (1..=self.list.len() as i64).contains(&key) => key as usize,
            Some(key) => match self.entries.iter().position(|entry| entry.0 == key && is_usable(entry)) {
                Some(place) => self.list.len() + place + 1,
                None if self.given_up.contains(&key) => self.list.len(),
                None => return (false, None),
            },
        };
        (true, self.slots().skip(place).find(|slot| slot.1.is_some()).map(|slot| slot.0))
    }

    fn all(&self) -> Vec<i64> {
        let pairs = self.slots().filter_map(|(key, value)| Some([key, value?]));
        [self.list.len() as i64].into_iter().chain(pairs.flatten()).collect()
    }
}

/// Takes three bytes for each step, and panics if a table differs from the model. One table plays on. Between runs, a
/// second is saved and restored, and a third is changed at random and rewound.
pub(crate) fn compare(bytes: &[u8]) {
    let sandbox = Sandbox::for_play(Limits::new()).unwrap();
    let lua = sandbox.lua();
    let helpers: Table = lua.load(HELPERS).eval().unwrap();
    let [set, next, new, all] =
        ["set", "next", "new", "all"].map(|name| helpers.get::<Function>(name).unwrap());
    let (mut model, mut tables) = (Model::default(), [(); 3].map(|()| lua.create_table().unwrap()));
    let (mut last_key, root) =
        (0, lua.create_table_from([("keys", helpers.get::<Table>("objects").unwrap())]).unwrap());
    let baseline = Baseline::take(lua, root.clone()).unwrap().0;
    let rewound = lua.create_table_from([(1, &tables[2])]).unwrap();
    let (other_baseline, mut snapshot) =
        (Baseline::take(lua, rewound.clone()).unwrap().0, HeapSnapshot::default());
    for steps in bytes.as_chunks::<3>().0.split(|step| step[0] % 32 == 0) {
        let run = sandbox.run(|| {
            for &[action, place, count] in steps {
                let (place, length) = (i64::from(place), model.list.len() as i64);
                let key = match action >> 5 {
                    0 | 1 => place % 12 - 1,
                    2 => place % 128,
                    3 => length + place % 4 - 1,
                    4 => last_key,
                    _ => OTHERS + place % 40,
                };
                let mut set_each = |keys: &mut dyn Iterator<Item = i64>, value: Option<i64>| {
                    for key in keys.filter(|&it| it < OTHERS - 100 || key >= OTHERS) {
                        model.set(key, value);
                        tables.iter().for_each(|table| set.call::<()>((table, key, value)).unwrap());
                    }
                };
                let span = i64::from(count % 100);
                match action % 32 {
                    1..10 => set_each(&mut (key..=key), Some(count.into())),
                    10..17 => set_each(&mut (key..=key), None),
                    17 => set_each(&mut (key..key + span), Some(place)),
                    18 => set_each(&mut (key..key + span).rev(), Some(place)),
                    19 | 20 => set_each(&mut (key..key + span), None),
                    21 => lua.gc_collect().unwrap(),
                    22 => _ = lua.gc_step().unwrap(),
                    23 if place < 64 => {
                        let list =
                            (1..=span).map(|item| ((place * 5) >> (item % 8) & 1 == 0).then_some(item));
                        model = Model { list: list.collect(), ..Model::default() };
                        model.trim();
                        model.given_up.clear();
                        tables = [(); 3].map(|()| new.call((span, place * 5)).unwrap());
                    }
                    _ => {
                        let key = (count > 20).then_some(key);
                        for table in &tables {
                            assert_eq!(
                                next.call::<(bool, _)>((table, key)).unwrap(),
                                model.next(key),
                                "next of {key:?}"
                            );
                        }
                    }
                }
                last_key = key;
                tables.iter().for_each(|table| assert_eq!(all.call::<Vec<i64>>(table).unwrap(), model.all()));
            }
        });
        run.unwrap();
        model.entries.retain(|entry| entry.1.is_ok());
        model.given_up.clear();
        root.set("saved", &tables[1]).unwrap();
        let Capture { image: played, others: none, .. } = baseline.capture(lua, None).unwrap();
        let image = Image::read(baseline.image(), &played).unwrap();
        let mut plan: Vec<_> = (0..).take(image.loaded.len()).map(Step::Adopt).chain([Step::Make]).collect();
        plan[0] = Step::Refill(0);
        rebuild(&sandbox, &baseline, (&image, &plan), [&none, &none]).unwrap().unwrap();
        let restored = root.get("saved").unwrap();
        assert_ne!(std::mem::replace(&mut tables[1], restored), tables[1]);

        rewound.set(1, &tables[2]).unwrap();
        snapshot.take(lua, &other_baseline).unwrap();
        for &[action, place, count] in steps.iter().rev().take(usize::from(bytes[0] % 8)) {
            let first = i64::from(place % 40) + if action % 2 == 0 { OTHERS } else { 0 };
            let change = |key| set.call::<()>((&tables[2], key, (action % 3 > 0).then_some(-1))).unwrap();
            sandbox.run(|| (first..first + i64::from(count % 50)).for_each(change)).unwrap();
        }
        rewind(&sandbox, &other_baseline, &snapshot).unwrap();
    }
}
