use anno::Reflect;
use anno::annotation::{AppliesTo, Restricted};

struct Tooltip(&'static str);

struct Slider;
impl Restricted for Slider {}
impl AppliesTo<f32> for Slider {}
impl AppliesTo<f64> for Slider {}

struct Percent;
impl Restricted for Percent {}
impl AppliesTo<f32> for Percent {}

#[diagnostic::on_unimplemented(message = "`{Self}` cannot be blended")]
trait Blend {}

struct Smoothed;
impl Restricted for Smoothed {}
impl<T: Blend> AppliesTo<T> for Smoothed {}

type Name = String;

#[derive(Reflect)]
struct Lamp {
    #[anno(@Tooltip("a"), @Tooltip("b"))] // error
    twice: f32,
    #[anno(checksum(omit), @anno::annotation::ChecksumOmit)] // error
    omitted_twice: f32,
    #[anno(@Slider)] // error
    name: Name,
    #[anno(@Percent)] // error
    level: u8,
    #[anno(@Smoothed)] // error
    on: bool,
}

#[derive(Reflect)]
#[anno(@Slider)] // error
enum Side {
    #[anno(@Tooltip("a"), @Tooltip("b"))] // error
    Left,
}

fn main() {}
