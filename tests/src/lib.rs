//! Types that several tests share.
