//! The client scripts beside one load of the control scripts, and the events that wait for them.
//!
//! They have a Lua state of their own, and run only when the game lends itself for reading. While shared scripts run, an event
//! is only copied into the inbox. That counts no work and gives no error there, so no shared script can tell.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use anno_core::Reflect;
use anno_lua::__private::{Argument, Kept, Payload, error_text};
use anno_lua::mlua::{self, Table, Value};
use anno_mods::Diagnostic;
use anno_sandbox::__private::uncounted;

use super::listeners::{Listener, Rank};
use super::schedule::Channel;
use super::{Controls, Role};
use crate::events::EventKind;

/// How many events can wait. A game that has started its client scripts and never runs them must not fill its memory.
const MOST_WAITING: usize = 100_000;
/// How deep the data of a mod's own event is copied.
const DEEPEST: usize = 100;

pub(super) struct Audience {
    controls: Controls,
    inbox: RefCell<VecDeque<Letter>>,
    is_initialized: Cell<bool>,
    has_overflowed: Cell<bool>,
}

/// An event, with the handlers that it had when it happened.
struct Letter {
    name: Cow<'static, str>,
    listeners: Vec<(Rank, Arc<Listener>)>,
    content: Content,
    is_tick: bool,
}

enum Content {
    Recorded(Box<Argument>),
    /// The mod that has raised it, and its data in the client's Lua state.
    Raised(usize, Value),
}

impl Audience {
    fn post(
        &self,
        name: Cow<'static, str>,
        listeners: Vec<(Rank, Arc<Listener>)>,
        is_tick: bool,
        content: impl FnOnce() -> Result<Content, String>,
    ) {
        if listeners.is_empty() && !is_tick {
            return;
        } else if self.inbox.borrow().len() == MOST_WAITING {
            return self.has_overflowed.set(true);
        }
        let unfit =
            |cause| Diagnostic::error(format!("an event cannot be given to the client scripts: {cause}"));
        if let Some(content) = self.controls.note(content().map_err(unfit)) {
            self.inbox.borrow_mut().push_back(Letter { name, listeners, content, is_tick });
        }
    }

    fn deliver(&self, Letter { name, listeners, content, is_tick }: Letter) -> mlua::Result<()> {
        let controls = &self.controls;
        if is_tick {
            controls.count_tick();
        }
        for (rank @ (package, _, number), listener) in listeners {
            let is_cancelled = !controls.schedule.borrow().progress.agenda.tasks.contains_key(&number);
            if !is_cancelled && !controls.members[&package].is_off.get() {
                controls.note(match &content {
                    Content::Recorded(argument) => {
                        controls.call(&listener.callback, Role("event", &name), argument)
                    }
                    Content::Raised(sender, data) => {
                        controls.hand_over((rank, &listener), &name, *sender, data)
                    }
                });
            }
        }
        if is_tick { controls.fire_timers() } else { Ok(()) }
    }
}

fn recorded(event: &impl Reflect, payload: Payload) -> Result<Content, String> {
    let mut argument = Box::<Argument>::default();
    argument.set(event, payload).map_err(|report| report.to_string())?;
    Ok(Content::Recorded(argument))
}

impl Controls {
    /// `client` has loaded each `client.lua`.
    pub(crate) fn set_client(&mut self, controls: Self) {
        let (is_initialized, has_overflowed) = Default::default();
        self.audience =
            Some(Box::new(Audience { controls, inbox: RefCell::default(), is_initialized, has_overflowed }));
    }

    pub(crate) fn client(&self) -> Option<&Self> {
        self.audience.as_ref().map(|audience| &audience.controls)
    }

    #[inline]
    fn listening_audience(&self) -> Option<&Audience> {
        self.audience.as_deref().filter(|_| !self.timeline.is_replay())
    }

    /// Keeps one of the game's events for the client scripts.
    #[inline]
    pub(super) fn post<E: Reflect>(&self, variant: usize, event: &E) {
        if let Some(audience) = self.listening_audience() {
            let listeners = audience.controls.listeners_of(variant, event);
            let EventKind { name, payload, .. } = self.events.kinds[variant];
            audience
                .post(name.into(), listeners, self.events.tick == Some(variant), || recorded(event, payload));
        }
    }

    /// Keeps an event of anno's own for them.
    pub(super) fn post_named(&self, name: &str, event: &impl Reflect) {
        if let Some(audience) = self.listening_audience() {
            audience.post(
                name.to_owned().into(),
                audience.controls.listeners_on(Channel::Named(name), &[]),
                false,
                || recorded(event, Payload::Whole),
            );
        }
    }

    /// Keeps a mod's own event for them.
    pub(super) fn post_raised(&self, sender: usize, name: &str, data: &Value) {
        let Some(audience @ Audience { controls: client, .. }) = self.listening_audience() else { return };
        audience.post(name.to_owned().into(), client.listeners_on(Channel::Named(name), &[]), false, || {
            let copy = uncounted(&self.sandbox, || self.copy_for(client, data, &mut HashMap::new(), 0));
            copy.map(|data| Content::Raised(sender, data)).map_err(|error| error_text(&error))
        });
    }

    /// A value of this Lua state as one of the client's. A function would lead back here, so it becomes nil.
    fn copy_for(
        &self,
        client: &Self,
        value: &Value,
        copies: &mut HashMap<usize, Table>,
        depth: usize,
    ) -> mlua::Result<Value> {
        Ok(match value {
            Value::Nil | Value::Boolean(_) | Value::Integer(_) | Value::Number(_) => value.clone(),
            Value::String(text) => Value::String(client.lua().create_string(text.as_bytes())?),
            Value::Table(table) if let Some(copy) = copies.get(&table.to_pointer().addr()) => {
                Value::Table(copy.clone())
            }
            Value::Table(_) if depth == DEEPEST || copies.len() == MOST_WAITING => {
                return Err(mlua::Error::runtime(format!(
                    "it is more than {DEEPEST} levels deep, or has over {MOST_WAITING} tables"
                )));
            }
            Value::Table(table) => {
                let copy = client.lua().create_table()?;
                copies.insert(table.to_pointer().addr(), copy.clone());
                table.for_each(|key: Value, item: Value| {
                    match self.copy_for(client, &key, copies, depth + 1)? {
                        Value::Nil => Ok(()),
                        key => copy.raw_set(key, self.copy_for(client, &item, copies, depth + 1)?),
                    }
                })?;
                Value::Table(copy)
            }
            other => match Kept::of(self.lua(), other, &self.mods.prototypes)? {
                Some(kept) => kept.to_lua(client.lua(), &client.mods.prototypes)?.unwrap_or(Value::Nil),
                None => Value::Nil,
            },
        })
    }

    /// Gives the client scripts the events that wait for them. Their failures are noted in their own controls.
    pub(crate) fn deliver_to_client(&self) -> Result<(), Diagnostic> {
        let Some(audience @ Audience { controls: client, .. }) = self.audience.as_deref() else {
            return Ok(());
        };
        self.timeline.pause();
        client.schedule.borrow_mut().progress.settings = self.schedule.borrow().progress.settings.clone();
        for (package, member) in &client.members {
            member.is_off.set(
                member.has_failed || self.members.get(package).is_some_and(|shared| shared.is_off.get()),
            );
        }
        if !audience.is_initialized.replace(true) {
            for callback in client.callbacks("on_init").map_err(crate::host_error)? {
                if !client.members[&callback.package].is_off.get() {
                    client.note(client.call(&callback, Role("on_init", ""), &Argument::default()));
                }
            }
        }
        audience
            .inbox
            .take()
            .into_iter()
            .try_for_each(|letter| audience.deliver(letter))
            .map_err(crate::host_error)?;
        if audience.has_overflowed.take() {
            let message = format!(
                "more than {MOST_WAITING} events have waited for the client scripts, and the rest are dropped"
            );
            return Err(Diagnostic::error(message).help("call `run_client` in each frame"));
        }
        Ok(())
    }
}
