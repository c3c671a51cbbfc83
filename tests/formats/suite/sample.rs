//! Seeded random data.

use anno::units::{Joules, Watts};
use anno::{Ref, Value};
use anno_format_tests::model::{Amount, Droid, Dump, Effect, Entity, Fuel, Layers, Point, Side, Unit};

pub struct Random(pub u64);

impl Random {
    fn next(&mut self) -> u64 {
        self.0 += 1;
        xxhash_rust::xxh3::xxh3_64(&self.0.to_le_bytes())
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.next() as usize % choices.len()]
    }

    fn many<T, C: FromIterator<T>>(&mut self, most: u64, mut make: impl FnMut(&mut Self) -> T) -> C {
        (0..self.next() % (most + 1)).map(|_| make(self)).collect()
    }

    fn name(&mut self) -> String {
        self.many(4, |it| it.pick(&['a', 'B', 'b', 'Z', '_', '\0', 'É', 'é', '🦀']))
    }

    fn float(&mut self) -> f64 {
        let (any, edge) = (f64::from_bits(self.next()), 2f64.powi(127));
        self.pick(&[any, 0.0, -0.0, 2.0, 0.1, edge, -edge, f64::INFINITY, f64::NAN, -f64::NAN, 5e-324])
    }

    fn entity(&mut self) -> Entity {
        Entity { health: self.next() as _, icon: self.name() }
    }

    fn value(&mut self, depth: u64) -> Value {
        match self.next() % 8 {
            0 => Value::Null,
            1 => self.pick(&[true, false]).into(),
            2 => (self.next() as i64).into(),
            3 => self.float().into(),
            4 => self.name().into(),
            5 => Value::List(self.many(depth, |it| it.value(depth - 1))),
            6 => Value::Map(self.many(depth, |it| (it.name().into(), it.value(depth - 1)))),
            _ => Value::Map(self.many(depth, |it| ((it.next() as i64 % 20).into(), it.value(depth - 1)))),
        }
    }

    pub fn dump(&mut self, size: u64) -> Dump {
        let n = self.next();
        Dump {
            entity: self.many(size, |it| (it.name(), it.entity())),
            droid: self
                .many(size, |it| (it.name(), Droid { entity: it.entity(), speed: it.next() as _, hits: 1 })),
            unit: self.many(size, |it| (it.name(), Unit(it.next() as _))),
            signed: (n as _, n as _, n as _, n as _, i128::from(n as i64) << 40, n as _),
            unsigned: (n as _, n as _, n as _, n, u128::from(n) << 64, n as _),
            floats: self.many(size, |it| (it.float() as _, it.float())),
            text: (self.pick(&['a', '🦀']), self.name()),
            units: (Watts(self.float()), Joules(self.float())),
            options: self.many(size, |it| it.pick(&[None, Some(true), Some(false)])),
            absent: self.pick(&[None, Some(0)]),
            cleared: self.pick(&[None, Some(1)]),
            points: self.many(size, |it| Point { x: it.float() as _, y: it.float() as _ }),
            r#box: [[n as _, 1], [2, 3]],
            tags: self.many(size, Self::name),
            cells: self.many(size, |it| (it.next() as _, it.next() as _)),
            by_number: self.many(size, |it| (it.next() as _, it.name())),
            by_side: self
                .many(size, |it| (it.pick(&[|| Side::Left, || Side::Right, || Side::Up])(), it.next() as _)),
            by_unit: self.many(size, |it| (Ref::new(it.name()), it.next() as _)),
            layers: Layers::from_bits_retain(n as _),
            fuels: self.many(size, |it| match it.next() % 3 {
                0 => Fuel::Burner { slots: it.next() as _ },
                1 => Fuel::Living(it.entity().into()),
                _ => Fuel::Void,
            }),
            effects: self.many(size, |it| match it.next() % 4 {
                0 => Effect::Stun,
                1 => Effect::Heal(it.next() as _),
                2 => Effect::Push(it.next() as _, it.next() as _),
                _ => Effect::Spawn { what: Ref::new(it.name()) },
            }),
            amounts: self.many(size, |it| match it.next() % 3 {
                0 => Amount::All,
                1 => Amount::Exact(it.next() as _),
                _ => Amount::Between { min: it.next() as _, max: it.next() as _ },
            }),
            free: self.value(4),
        }
    }
}
