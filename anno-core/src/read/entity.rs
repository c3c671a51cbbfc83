//! Reading an entity's handle: a script's own value for it, or the text that formats write.

use super::Reader;
use super::expect::Unexpected;
use crate::any_entity::AnyEntity;

impl Reader<'_> {
    pub(crate) fn entity(&mut self) -> Option<AnyEntity> {
        if let Some(entity) = self.source.__entity() {
            return Some(entity);
        }
        let token = self.source.value();
        if let Some(entity) = token.as_text().and_then(AnyEntity::parse) {
            return Some(entity);
        }
        let found = Unexpected::new(token);
        self.unexpected(found, "an entity")
    }
}
