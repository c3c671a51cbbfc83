//! The macro that declares a game's components.

/// Declares a game's reflected components by name, as a struct that has an `Option` of each.
///
/// The struct is `Reflect`, `Clone`, `Default` and a [`ComponentSet`](crate::ComponentSet). Put it in a prototype, and
/// Lua lists an entity's components with the usual reports and editor definitions. A label is a
/// struct with no fields, written `{}`. Attributes and doc comments pass through, so
/// `checksum(omit)` leaves a whole component out of the world's checksum.
///
/// The last field may be a map that is marked `#[anno(rest)]`. It is no `Option`, and takes the components
/// that mods add: see [`ModComponents`](crate::ModComponents).
///
/// ```
/// # use anno::Reflect;
/// # #[derive(Reflect, Clone)] struct Position { x: f32, y: f32 }
/// # #[derive(Reflect, Clone)] struct Sprite { file: String }
/// # #[derive(Reflect, Clone)] struct Player;
/// anno::ecs::components! {
///     /// What an entity can be made of.
///     struct Components {
///         position: Position,
///         #[anno(checksum(omit))]
///         sprite: Sprite,
///         /// Follows the keyboard.
///         player: Player,
///     }
/// }
///
/// let hero: Components = anno::json::from_str(r#"{"position": {"x": 1}, "player": {}}"#)?;
/// assert!(hero.player.is_some() && hero.sprite.is_none());
/// # Ok::<(), anno::Report>(())
/// ```
#[macro_export]
macro_rules! components {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident $(<$($parameter:ident),+>)? {
            $($(#[$($field_attribute:tt)*])* $field_visibility:vis $field:ident: $component:ty),* $(,)?
        }
    ) => {
        $crate::__components! {
            @last [[$(#[$attribute])*] $visibility $name [$($($parameter)+)?]] []
            $({[$([$($field_attribute)*])*] $field_visibility $field $component})*
        }
    };
}

/// The steps of [`components!`]. They pass on the struct's head, and each field in braces.
#[doc(hidden)]
#[macro_export]
macro_rules! __components {
    // Finds the last field. Eight at a time keeps a long list within the recursion limit.
    (@last $head:tt [$($plain:tt)*] $a:tt $b:tt $c:tt $d:tt $e:tt $f:tt $g:tt $h:tt $($later:tt)+) => {
        $crate::__components! { @last $head [$($plain)* $a $b $c $d $e $f $g $h] $($later)+ }
    };
    (@last $head:tt [$($plain:tt)*] $first:tt $($later:tt)+) => {
        $crate::__components! { @last $head [$($plain)* $first] $($later)+ }
    };
    (@last $head:tt $plain:tt {$attributes:tt $($field:tt)*}) => {
        $crate::__components! { @is_rest $head $plain {$attributes $($field)*} [] $attributes }
    };
    (@last $head:tt []) => {
        $crate::__components! { @emit $head [] [] }
    };

    // Looks for `rest` among the tokens of its `anno` attributes.
    (@is_rest $head:tt $plain:tt $last:tt [, rest $(, $($words:tt)*)?] $attributes:tt) => {
        $crate::__components! { @emit $head $plain [$last] }
    };
    (@is_rest $head:tt $plain:tt $last:tt [$word:tt $($words:tt)*] $attributes:tt) => {
        $crate::__components! { @is_rest $head $plain $last [$($words)*] $attributes }
    };
    (@is_rest $head:tt $plain:tt $last:tt $words:tt [[anno($($next:tt)*)] $($later:tt)*]) => {
        $crate::__components! { @is_rest $head $plain $last [, $($next)*] [$($later)*] }
    };
    (@is_rest $head:tt $plain:tt $last:tt [] [[doc $($a:tt)*] [doc $($b:tt)*] [doc $($c:tt)*] $($later:tt)*]) => {
        $crate::__components! { @is_rest $head $plain $last [] [$($later)*] }
    };
    (@is_rest $head:tt $plain:tt $last:tt $words:tt [$other:tt $($later:tt)*]) => {
        $crate::__components! { @is_rest $head $plain $last [] [$($later)*] }
    };
    (@is_rest $head:tt [$($plain:tt)*] $last:tt $words:tt []) => {
        $crate::__components! { @emit $head [$($plain)* $last] [] }
    };

    (
        @emit [[$($attribute:tt)*] $visibility:vis $name:ident [$($parameter:ident)*]]
        [$({[$($field_attribute:tt)*] $field_visibility:vis $field:ident $component:ty})*]
        [$({[$($rest_attribute:tt)*] $rest_visibility:vis $rest:ident $map:ty})?]
    ) => {
        #[derive($crate::__private::Reflect, ::core::clone::Clone)]
        #[anno(crate = $crate::__private::core)]
        $($attribute)*
        $visibility struct $name<$($parameter),*> {
            $($(#$field_attribute)* $field_visibility $field: ::core::option::Option<$component>,)*
            $($(#$rest_attribute)* $rest_visibility $rest: $map,)?
        }

        impl<$($parameter),*> ::core::default::Default for $name<$($parameter),*> {
            fn default() -> Self {
                Self { $($field: ::core::option::Option::None,)* $($rest: ::core::default::Default::default(),)? }
            }
        }

        impl<__World, $($parameter),*> $crate::ComponentSet<__World> for $name<$($parameter),*>
        where
            $($parameter: $crate::__private::core::Reflect + ::core::clone::Clone,)*
            __World: $crate::Engine $(+ $crate::Stores<$component>)* $(+ $crate::Stores<$crate::ModComponents<$map>>)?,
        {
            const __SLOTS: &'static [$crate::__private::Slot<__World>] = &[
                $($crate::__private::Slot::of::<$component>(),)*
                $($crate::__private::Slot::of::<$crate::ModComponents<$map>>())?
            ];

            $(const __INSERT: $crate::__private::Insert<__World> = $crate::__private::insert::<__World, $map>;)?

            fn __of_entity(world: &__World, entity: <__World as $crate::Engine>::Entity) -> Self {
                Self {
                    $($field: $crate::__private::cloned::<__World, $component>(world, entity),)*
                    $($rest: $crate::__private::cloned::<__World, $crate::ModComponents<$map>>(world, entity)
                        .map(|map| map.0)
                        .unwrap_or_default(),)?
                }
            }

            fn __gather(&self, gathered: &mut <__World as $crate::Engine>::Gathered) {
                $(if let ::core::option::Option::Some(component) = &self.$field {
                    <__World as $crate::Stores<$component>>::__gather(gathered, component);
                })*
                $($crate::__private::gather::<__World, $map>(&self.$rest, gathered);)?
            }
        }
    };
}
