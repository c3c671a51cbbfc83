use anno::annotation::{AppliesTo, ChecksumOmit, Restricted};
use anno::shape::{Field, Kind};
use anno::visit::{FieldVisitor, Visit, VisitFields};
use anno::{Reflect, checksum, dynamic};

#[derive(Debug, PartialEq)]
struct Tooltip(&'static str);

#[derive(Debug, PartialEq)]
enum Replicate {
    Never,
    Every { ticks: u8 },
}

/// Fits floats alone.
#[derive(Debug, PartialEq)]
struct Scaled;
impl Restricted for Scaled {}
impl AppliesTo<f32> for Scaled {}

type Length = f32;
const SLOW: Replicate = Replicate::Every { ticks: 60 };

#[derive(Reflect, Default)]
struct Body {
    #[anno(@Scaled, @Tooltip("Radius"))]
    radius: Length,
    #[anno(@Replicate::Every { ticks: 2 })]
    mass: f32,
}

#[derive(Reflect, Default)]
#[anno(@Tooltip("A droid"))]
struct Droid {
    #[anno(@Scaled)]
    #[anno(@SLOW)]
    reach: f32,
    #[anno(flatten, @Replicate::Never)]
    body: Body,
    #[anno(skip)]
    _cache: u8,
    #[anno(checksum(omit))]
    icon: String,
}

#[derive(Reflect)]
enum Order {
    #[anno(@Tooltip("Stand still"))]
    Wait,
    Move(#[anno(@Scaled)] f32, f32),
}

#[test]
fn annotations_are_found_by_type() {
    assert_eq!(Droid::SHAPE.get(), Some(&Tooltip("A droid")));
    assert_eq!(Droid::SHAPE.get::<Scaled>(), None);
    let [reach, _, icon] = Droid::SHAPE.fields().unwrap().declared() else { panic!() };
    assert_eq!((reach.get(), reach.get(), reach.get::<Tooltip>()), (Some(&Scaled), Some(&SLOW), None));
    assert!(icon.get::<ChecksumOmit>().is_some() && reach.get::<ChecksumOmit>().is_none());
    let Kind::Enum(orders) = Order::SHAPE.kind() else { panic!() };
    let tooltips: Vec<_> = orders.variants().iter().map(|variant| variant.get()).collect();
    assert_eq!(tooltips, [Some(&Tooltip("Stand still")), None]);
}

#[test]
fn a_flat_field_inherits_annotations_that_it_lacks() {
    let flat = Droid::SHAPE.fields().unwrap().flat();
    let found: Vec<_> = flat.iter().map(|field| field.get()).collect();
    assert_eq!(found, [Some(&SLOW), Some(&Replicate::Never), Some(&Replicate::Every { ticks: 2 }), None]);
}

#[test]
fn checksum_omit_is_an_annotation() {
    #[derive(Reflect)]
    struct Spelt(u8, #[anno(@ChecksumOmit)] u8);
    assert_eq!(checksum::of(&Spelt(1, 2)), checksum::of(&1_u8));
}

#[derive(Default)]
struct Inspector(Vec<String>);

impl FieldVisitor for Inspector {
    fn field<T: Visit + ?Sized>(&mut self, field: &'static Field, value: &T) {
        let label = field.get::<Tooltip>().map_or(field.key(), |tooltip| tooltip.0);
        self.0.push(format!("{label}={}", anno::json::to_string(value).unwrap()));
    }
}

fn inspected(value: &impl VisitFields) -> String {
    let mut inspector = Inspector::default();
    value.visit_fields(&mut inspector);
    inspector.0.join(" ")
}

#[test]
fn visitors_see_and_change_fields_in_order() {
    let mut droid = Droid { reach: 1.0, body: Body { radius: 2.0, mass: 3.0 }, ..Droid::default() };
    let mut order = Order::Move(1.0, 1.0);
    for value in [&mut droid as &mut dyn dynamic::Dynamic, &mut order] {
        let double = &mut |field: &'static Field, value: &mut dyn dynamic::Dynamic| {
            if field.get::<Scaled>().is_some() {
                *value.downcast_mut::<f32>().unwrap() *= 2.0;
            }
        };
        dynamic::visit_fields_mut(value, double).unwrap();
    }
    assert_eq!(inspected(&droid), r#"reach=2.0 Radius=4.0 mass=3.0 icon="""#);
    assert_eq!(inspected(&order), "0=2.0 1=1.0");
    assert_eq!(inspected(&Order::Wait), "");
}
