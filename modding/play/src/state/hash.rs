//! The checksum of a game during play. Neither addresses in Lua nor the engine's handles have a part in it.

use std::any::TypeId;
use std::collections::BTreeMap;

use anno_checksum::__private::{PartHasher, mix, mix_bytes};
use anno_checksum::Checksum;
use anno_core::__private::AnyEntity;
use anno_core::__private::object::type_name;
use anno_core::visit::Visit;
use anno_core::{Path, Segment};
use anno_ecs::__private::Places;
use anno_lua::__private::Kept;
use twox_hash::XxHash3_64;

use super::{Handle, Notes};

/// The hash of what the scripts had when they had loaded, and the entities in that. It is made once.
pub(crate) struct LoadedHash(u64, Vec<AnyEntity>);

impl LoadedHash {
    pub(crate) fn new(image: &[u8], handles: &BTreeMap<u32, Handle>) -> Self {
        let mut hasher = PartHasher::default();
        let (hash, entities) = hasher.hash(handles);
        let mut loaded = Self(mix([XxHash3_64::oneshot(image), hash]), entities.to_vec());
        for object in handles.values().filter_map(Handle::object) {
            let (hash, entities) = hasher.hash(object.value());
            loaded.0 = mix([loaded.0, hash]);
            loaded.1.extend(entities);
        }
        loaded
    }
}

/// Hashes the parts of a game in their order.
pub(crate) struct StateHasher {
    /// The hash of each part, and after it the place of each entity in it.
    numbers: Vec<[u8; 8]>,
    hasher: PartHasher,
    /// What each handle counts as. In a game without a world, it counts as itself.
    places: Option<Places>,
    /// The type of the last object, and the hash of its name.
    last_type: Option<(TypeId, u64)>,
}

#[inline]
fn place_of(places: &mut Option<Places>, entity: AnyEntity) -> [u8; 8] {
    places.as_mut().map_or(entity.0, |places| places.of(entity)).to_le_bytes()
}

impl StateHasher {
    pub(crate) fn new(places: Option<Places>) -> Self {
        Self { numbers: Vec::new(), hasher: PartHasher::default(), places, last_type: None }
    }

    /// Adds a reflected value.
    pub(crate) fn add_value<T: Visit + ?Sized>(&mut self, value: &T) {
        let (hash, entities) = self.hasher.hash(value);
        self.numbers.push(hash.to_le_bytes());
        self.numbers.extend(entities.iter().map(|entity| place_of(&mut self.places, *entity)));
    }

    /// Adds all of the scripts' state but its [new handles](Self::add_kept). Their text is left to the manifest.
    pub(crate) fn add_scripts(
        &mut self,
        LoadedHash(hash, entities): &LoadedHash,
        played: &[u8],
        notes: &Notes,
    ) {
        self.numbers.extend([*hash, XxHash3_64::oneshot(played)].map(u64::to_le_bytes));
        self.add_value(entities);
        self.add_value(notes);
    }

    /// Adds what the scripts' next foreign object stands for.
    #[inline]
    pub(crate) fn add_kept(&mut self, kept: Kept) {
        match kept {
            Kept::Entity(entity) => self.numbers.push(place_of(&mut self.places, entity)),
            Kept::Object(object) => {
                let shape = object.value().shape();
                let name = match self.last_type {
                    Some((id, name)) if id == shape.id() => name,
                    _ => self.last_type.insert((shape.id(), self.hasher.hash_name(&type_name(shape)))).1,
                };
                self.numbers.push(name.to_le_bytes());
                self.add_value(object.value());
            }
            Kept::Component { entity, path, staleness } => {
                self.numbers.push(place_of(&mut self.places, entity));
                self.add_view(staleness as u64, &path);
            }
            Kept::Prototypes { path, is_prototype } => self.add_view(3 + u64::from(is_prototype), &path),
        }
    }

    /// `sort` is a small number that tells views of one path apart.
    fn add_view(&mut self, sort: u64, path: &Path) {
        let hash = path.segments().fold(sort, |hash, segment| match segment {
            Segment::Name(name) => mix([hash, XxHash3_64::oneshot(name.as_bytes())]),
            Segment::Index(index) => mix([hash, index as u64]),
        });
        self.numbers.push(hash.to_le_bytes());
    }

    pub(crate) fn finish(self) -> Checksum {
        mix_bytes(&self.numbers).into()
    }
}
