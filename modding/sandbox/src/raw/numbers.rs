//! The functions that `c/numbers.h` declares. The `libm` crate gives the same bits on every machine.

use std::ffi::{CStr, c_char, c_int};
use std::slice;

use crate::number_text;

macro_rules! export {
    ($($name:ident = $function:ident($($parameter:ident: $type:ty),+);)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name($($parameter: $type),+) -> f64 {
            libm::$function($($parameter),+)
        }
    )*};
}

export! {
    anno_sin = sin(x: f64);
    anno_cos = cos(x: f64);
    anno_tan = tan(x: f64);
    anno_asin = asin(x: f64);
    anno_acos = acos(x: f64);
    anno_atan2 = atan2(y: f64, x: f64);
    anno_sinh = sinh(x: f64);
    anno_cosh = cosh(x: f64);
    anno_tanh = tanh(x: f64);
    anno_exp = exp(x: f64);
    anno_log = log(x: f64);
    anno_log2 = log2(x: f64);
    anno_log10 = log10(x: f64);
    anno_pow = pow(base: f64, exponent: f64);
    anno_ldexp = ldexp(x: f64, exponent: c_int);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn anno_frexp(number: f64, exponent: *mut c_int) -> f64 {
    let (fraction, power) = libm::frexp(number);
    // SAFETY: Lua passes the address of a variable.
    unsafe { exponent.write(power) };
    fraction
}

#[unsafe(no_mangle)]
unsafe extern "C" fn anno_write_float(
    buffer: *mut u8,
    size: usize,
    form: *const c_char,
    number: f64,
) -> c_int {
    // SAFETY: `form` is a C string.
    let text = number_text::write(unsafe { CStr::from_ptr(form) }.to_bytes(), number);
    let length = text.as_bytes().len().min(size - 1);
    // SAFETY: the buffer has `size` bytes.
    unsafe {
        buffer.copy_from_nonoverlapping(text.as_bytes().as_ptr(), length);
        buffer.add(length).write(0);
    }
    length as c_int
}

#[unsafe(no_mangle)]
unsafe extern "C" fn anno_read_float(text: *const c_char, end: *mut *const c_char) -> f64 {
    // SAFETY: `text` is a C string, of which `length` bytes have been read. `end` is the address of a variable.
    unsafe {
        let bytes = slice::from_raw_parts(text.cast(), CStr::from_ptr(text).count_bytes());
        let (number, length) = number_text::read(bytes).unwrap_or_default();
        end.write(text.add(length));
        number
    }
}
