//! Type parameters, constants and recursion.
#![allow(missing_docs)]

use alloc::{boxed::Box, collections::BTreeMap, string::String, vec::Vec};
use core::marker::PhantomData;

use reflection::{Prototypes, Record, Ref, Reflect};

#[derive(Reflect)]
#[anno(crate = reflection)]
pub struct Grid<T, const WIDTH: usize = 2> {
    #[anno(required)]
    cells: [T; WIDTH],
    #[anno(default = WIDTH, range = 1..=WIDTH, @WIDTH)]
    used: usize,
}

#[derive(Reflect)]
#[anno(crate = reflection)]
pub struct Tree<T = u8> {
    value: T,
    #[anno(single_or_list)]
    kids: Vec<Self>,
    #[allow(clippy::use_self)]
    next: Option<Box<Tree<T>>>,
}

#[derive(Reflect)]
#[anno(crate = reflection)]
pub enum Expression<T> {
    Leaf(T),
    Block(Block<T>),
}

#[derive(Reflect)]
#[anno(crate = reflection)]
pub struct Block<T> {
    body: Vec<Expression<T>>,
}

#[derive(Reflect)]
#[anno(crate = reflection)]
pub struct Lookup<K: Ord, V>
where
    V: Clone,
{
    entries: BTreeMap<K, V>,
}

/// `M` needs no `Reflect`.
#[derive(Reflect)]
#[anno(crate = reflection, transparent)]
pub struct Id<M>(u32, #[anno(skip)] PhantomData<M>);

pub trait Side {
    type Sprite;
    const LIMIT: u8;
}

pub struct Client;

impl Side for Client {
    type Sprite = String;
    const LIMIT: u8 = 9;
}

#[derive(Reflect)]
#[anno(crate = reflection)]
pub struct Skin<S: Side> {
    front: S::Sprite,
    back: Option<<S as Side>::Sprite>,
    #[anno(range = ..=S::LIMIT)]
    layer: u8,
}

#[derive(Reflect)]
#[anno(crate = reflection)]
pub struct Clamped<N, L> {
    #[anno(lenient)]
    value: N,
    #[anno(single_or_list)]
    list: L,
}

#[derive(Reflect, Default)]
#[anno(crate = reflection, default)]
pub struct Fireball<P> {
    #[anno(flatten)]
    parent: P,
    splits_into: Option<Ref<Self>>,
}

#[derive(Reflect)]
#[anno(crate = reflection)]
pub struct Spark<P> {
    #[anno(flatten)]
    parent: P,
    next: Option<Ref<Self>>,
}

#[derive(Reflect)]
#[anno(crate = reflection)]
pub struct Data<P: Record> {
    spark: Prototypes<Spark<P>>,
}

#[derive(Reflect)]
#[anno(crate = reflection, tag = "type")]
pub enum Either<A, B> {
    Left(A),
    Right(Box<B>),
}

#[test]
fn generic_types_read_and_write() -> Result<(), reflection::Report> {
    use crate::written;
    use alloc::vec;

    let leaf = |value| Tree { value, kids: vec![], next: None };
    assert_eq!(written(&Grid { cells: [1, 2], used: 1 })?, r#"{"cells": [1, 2], "used": 1}"#);
    assert_eq!(
        written(&Tree { value: 1, kids: vec![leaf(2)], next: Some(leaf(3).into()) })?,
        r#"{"kids": [{"kids": [], "value": 2}], "next": {"kids": [], "value": 3}, "value": 1}"#
    );
    let block = || Block { body: vec![Expression::Leaf(true)] };
    assert_eq!(written(&Expression::Block(block()))?, r#"{"Block": {"body": [{"Leaf": true}]}}"#);
    assert_eq!(written(&Lookup { entries: [('a', 1)].into() })?, r#"{"entries": {"a": 1}}"#);
    assert_eq!(written(&Id::<Client>(7, PhantomData))?, "7");
    assert_eq!(written(&Clamped { value: 1, list: vec![2] })?, r#"{"list": [2], "value": 1}"#);
    assert_eq!(
        written(&Either::<Block<u8>, _>::Right(block().into()))?,
        r#"{"body": [{"Leaf": true}], "type": "Right"}"#
    );
    let skin = |layer| written(&Skin::<Client> { front: "a".into(), back: None, layer });
    assert_eq!(skin(9)?, r#"{"front": "a", "layer": 9}"#);
    assert!(skin(10).is_err());
    let spark = Prototypes::from_iter([(
        "a",
        Spark { parent: Block::<u8> { body: vec![] }, next: Some(Ref::new("a")) },
    )]);
    assert_eq!(written(&Data { spark })?, r#"{"spark": {"a": {"body": [], "next": "a"}}}"#);
    Ok(())
}

/// A marker asks nothing of its parameter.
#[derive(Reflect)]
#[anno(crate = reflection)]
pub struct Marked<T, U> {
    marker: PhantomData<fn(T) -> Vec<T>>,
    #[anno(required)]
    pair: (PhantomData<T>, U),
}

#[test]
fn a_marker_needs_no_reflected_parameter() -> Result<(), reflection::Report> {
    let marked = Marked::<core::cell::Cell<u8>, _> { marker: PhantomData, pair: (PhantomData, 1) };
    assert_eq!(crate::written(&marked)?, r#"{"pair": [null, 1]}"#);
    Ok(())
}
