//! `flatten`, with parents as type parameters.

use anno::{Prototypes, Record, Ref, Reflect, checksum};

use crate::script::{faults, json, read};

#[derive(Reflect, Debug, PartialEq)]
struct ServerEntity {
    #[anno(required)]
    health: u32,
}

#[derive(Reflect, Debug, PartialEq)]
struct ClientEntity {
    #[anno(checksum(omit))]
    sprite: String,
    #[anno(required)]
    health: u32,
}

#[derive(Reflect, Debug, PartialEq)]
struct Fireball<P> {
    radius: f32,
    #[anno(flatten)]
    parent: P,
    splits_into: Option<Ref<Self>>,
}

#[derive(Reflect, Debug, PartialEq)]
struct Data<P: Record> {
    fireball: Prototypes<Fireball<P>>,
}

#[test]
fn a_client_and_a_server_insert_different_parents() {
    let script = |own| format!("{{fireball = {{big = {{radius = 2, {own}, splits_into = 'big'}}}}}}");
    let server = read::<Data<ServerEntity>>(&script("health = 5"));
    let mut client = read::<Data<ClientEntity>>(&script("health = 5, sprite = 'fire.png'"));
    anno::link(&mut client).unwrap();
    let big = &client.fireball["big"];
    assert_eq!(client.fireball[big.splits_into.as_ref().unwrap()].parent.sprite, "fire.png");
    assert_eq!(checksum::of(&client), checksum::of(&server));
    assert_ne!(checksum::of(&client), checksum::of(&read::<Data<ServerEntity>>(&script("health = 6"))));
    assert_eq!(
        faults::<Data<ServerEntity>>(&script("sprite = 'a'")),
        ["fireball.big.health", "fireball.big.sprite"]
    );
}

#[test]
fn each_instance_of_a_generic_type_has_its_own_shape() {
    let (client, server) = (Fireball::<ClientEntity>::SHAPE, Fireball::<ServerEntity>::SHAPE);
    assert_ne!(client.id(), server.id());
    assert_eq!((client.name(), client.arguments()[0].get().name()), ("Fireball", "ClientEntity"));
}

#[test]
fn parents_keep_their_own_attributes() {
    #[derive(Reflect, Debug, PartialEq)]
    #[anno(default, ignore_case, lenient, rename_all = "kebab-case")]
    struct Loose {
        top_speed: u8,
        gears: u8,
    }
    impl Default for Loose {
        fn default() -> Self {
            Self { top_speed: 1, gears: 5 }
        }
    }
    #[derive(Reflect, Debug, PartialEq)]
    struct Car {
        #[anno(flatten)]
        loose: Box<Loose>,
        #[anno(alias = "places", alias = "room")]
        seats: u8,
        #[anno(flatten, checksum(omit))]
        looks: ClientEntity,
    }
    let car = read::<Car>("{['TOP-speed'] = '9', room = 2, health = 1}");
    assert_eq!(json(&car), r#"{"top-speed":9,"gears":5,"seats":2,"sprite":"","health":1}"#);
    assert_eq!(checksum::of(&car), checksum::of(&[9_u8, 5, 2]));
    assert_eq!(faults::<Car>("{SEATS = 2, health = '1'}"), ["SEATS", "health"]);
}

#[test]
fn a_positional_struct_counts_its_parents_fields_where_they_stand() {
    #[derive(Reflect, Debug, PartialEq)]
    #[anno(positional)]
    struct Row {
        first: u8,
        #[anno(flatten)]
        entity: ServerEntity,
        last: u8,
    }
    assert_eq!(read::<Row>("{1, 2, 3}"), Row { first: 1, entity: ServerEntity { health: 2 }, last: 3 });
}

#[test]
fn table_attributes_reach_across_flatten() {
    #[derive(Reflect, Debug, PartialEq)]
    #[anno(allow_unknown)]
    struct Open {
        #[anno(default = 1)]
        armor: u8,
        speed: u8,
    }
    #[derive(Reflect, Debug, PartialEq)]
    #[anno(default, ignore_case, lenient)]
    struct Tank {
        #[anno(flatten)]
        open: Open,
    }
    impl Default for Tank {
        fn default() -> Self {
            Self { open: Open { armor: 9, speed: 9 } }
        }
    }
    assert_eq!(read::<Tank>("{SPEED = '2', note = 1}").open, Open { armor: 9, speed: 2 });
}
