//! The client scripts beside one load of the control scripts, and the events that wait for them.
//!
//! They have a Lua state of their own, and run only when the game lends itself for reading. While shared scripts run, an event
//! is only copied into a queue. That counts no work and gives no error there, so no shared script can tell.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::{HashMap, VecDeque};

use anno_core::Reflect;
use anno_lua::__private::{Argument, Kept, Payload, error_text};
use anno_lua::mlua::{self, Table, Value};
use anno_mods::Diagnostic;
use anno_sandbox::__private::{shared, uncounted};

use super::filters::{fields_of, fields_of_data};
use super::listeners::Condition;
use super::schedule::Channel;
use super::{Controls, Role};

/// How many events can wait. A game that has started its client scripts and never runs them must not fill its memory.
const MOST_WAITING: usize = 100_000;
/// How deep the data of a mod's own event is copied, and how many tables it may have.
const DEEPEST: usize = 100;
const MOST_TABLES: usize = 100_000;

pub(super) struct ClientScripts {
    controls: Controls,
    queue: RefCell<VecDeque<Queued>>,
    is_initialized: Cell<bool>,
    has_overflowed: Cell<bool>,
}

/// An event that waits for the client scripts.
struct Queued {
    name: Cow<'static, str>,
    /// The number of their newest handler when it happened.
    newest: u64,
    content: Content,
}

enum Content {
    /// The event, and the values of its fields if any handler has a filter.
    Recorded(Box<Argument>, Vec<Condition>),
    /// The mod that has raised it, and its data in the client's Lua state.
    Raised(usize, Table),
}

impl ClientScripts {
    /// This runs inside a shared script's call, so what it costs must not grow with the number of handlers. `content` is
    /// told whether any of them has a filter.
    fn enqueue(&self, channel: Channel<'_>, content: impl FnOnce(bool) -> Result<Content, String>) {
        let (events, schedule) = (&self.controls.events, self.controls.schedule.borrow());
        let has_filters = schedule.listeners(channel).map(|listeners| listeners.has_filters());
        let newest = schedule.progress.agenda.newest;
        let name = match channel {
            Channel::Game(variant) if has_filters.is_some() || events.tick == Some(variant) => {
                events.kinds[variant].name.into()
            }
            Channel::Named(name) if has_filters.is_some() => name.to_owned().into(),
            _ => return,
        };
        if self.queue.borrow().len() == MOST_WAITING {
            return self.has_overflowed.set(true);
        }
        let unfit =
            |cause| Diagnostic::error(format!("an event cannot be given to the client scripts: {cause}"));
        if let Some(content) = self.controls.note(content(has_filters == Some(true)).map_err(unfit)) {
            self.queue.borrow_mut().push_back(Queued { name, newest, content });
        }
    }

    fn deliver(&self, Queued { name, newest, content }: Queued) -> mlua::Result<()> {
        let controls = &self.controls;
        let channel = Channel::of(&name, &controls.events).unwrap_or(Channel::Named(&name));
        let is_tick = matches!(channel, Channel::Game(variant) if controls.events.tick == Some(variant));
        if is_tick {
            controls.count_tick();
        }
        match &content {
            Content::Recorded(argument, fields) => {
                let fields =
                    |key: &str| fields.iter().find(|(name, _)| name == key).map(|(_, it)| it.clone());
                controls.call_each(controls.cursor(channel, &fields).up_to(newest), &name, argument, &fields);
            }
            Content::Raised(sender, data) => {
                let cursor = controls.cursor(channel, &fields_of_data(controls.lua(), data));
                controls.hand_over(cursor.up_to(newest), &name, *sender, data);
            }
        }
        if is_tick { controls.fire_timers() } else { Ok(()) }
    }
}

fn recorded(event: &impl Reflect, payload: Payload, fields: Vec<Condition>) -> Result<Content, String> {
    let mut argument = Box::<Argument>::default();
    argument.set(event, payload).map_err(|report| report.to_string())?;
    Ok(Content::Recorded(argument, fields))
}

impl Controls {
    /// `controls` has loaded each `client.lua`.
    pub(crate) fn set_client(&mut self, controls: Self) {
        let (queue, is_initialized, has_overflowed) = Default::default();
        self.client = Some(Box::new(ClientScripts { controls, queue, is_initialized, has_overflowed }));
    }

    pub(crate) fn client(&self) -> Option<&Self> {
        self.client.as_ref().map(|client| &client.controls)
    }

    /// `None` too while a tick is played again, since they have had its events.
    #[inline]
    fn listening_client(&self) -> Option<&ClientScripts> {
        self.client.as_deref().filter(|_| !self.timeline.is_replay())
    }

    /// Keeps one of the game's events for the client scripts.
    #[inline]
    pub(super) fn queue_for_client<E: Reflect>(&self, variant: usize, event: &E) {
        let Some(client) = self.listening_client() else { return };
        client.enqueue(Channel::Game(variant), |has_filters| {
            let kind = &self.events.kinds[variant];
            let keys = kind.fields.iter().map(|field| field.key()).filter(|_| has_filters);
            let fields = keys.filter_map(|key| Some((key.into(), fields_of(kind, event)(key)?)));
            recorded(event, kind.payload, fields.collect())
        });
    }

    /// Keeps an event of anno's own for them.
    pub(super) fn queue_named_for_client(&self, name: &str, event: &impl Reflect) {
        let Some(client) = self.listening_client() else { return };
        client.enqueue(Channel::Named(name), |_| recorded(event, Payload::Whole, Vec::new()));
    }

    /// Keeps a mod's own event for them.
    pub(super) fn queue_raised_for_client(&self, sender: usize, name: &str, data: &Table) {
        let Some(client) = self.listening_client() else { return };
        let copy = || {
            let copy =
                self.copy_for(&client.controls, &Value::Table(data.clone()), &mut HashMap::new(), 0)?;
            client.controls.lua().unpack(copy).map(|data| Content::Raised(sender, data))
        };
        client.enqueue(Channel::Named(name), |_| {
            uncounted(&self.sandbox, copy).map_err(|error| error_text(&error))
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
            Value::Table(_) if depth == DEEPEST || copies.len() == MOST_TABLES => {
                return Err(mlua::Error::runtime(format!(
                    "it is more than {DEEPEST} levels deep, or has over {MOST_TABLES} tables"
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
                let vectors = |controls: &Self| shared(&controls.sandbox).raw_get::<Table>("vectors");
                if table.metatable() == Some(vectors(self)?) {
                    copy.set_metatable(Some(vectors(client)?))?;
                }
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
        let Some(scripts @ ClientScripts { controls: client, .. }) = self.client.as_deref() else {
            return Ok(());
        };
        self.timeline.note_end_of_tick();
        client.schedule.borrow_mut().progress.settings = self.schedule.borrow().progress.settings.clone();
        for (package, member) in &client.members {
            let is_off = member.has_failed || self.members.get(package).is_some_and(|it| it.is_off.get());
            // A rewind has switched it on again, and the timers that were due meanwhile have left the index.
            if member.is_off.replace(is_off) && !is_off {
                client.index_again().map_err(crate::host_error)?;
            }
        }
        if let Some(world) = &self.world {
            client.follow_handles(world.handle_changes()).map_err(crate::host_error)?;
        }
        if !scripts.is_initialized.replace(true) {
            for callback in client.callbacks("on_init").map_err(crate::host_error)? {
                if !client.members[&callback.package].is_off.get() {
                    client.note(client.call(&callback, Role("on_init", ""), &Argument::default()));
                }
            }
        }
        scripts
            .queue
            .take()
            .into_iter()
            .try_for_each(|event| scripts.deliver(event))
            .map_err(crate::host_error)?;
        if scripts.has_overflowed.take() {
            let message = format!(
                "more than {MOST_WAITING} events have waited for the client scripts, and the rest are dropped"
            );
            return Err(Diagnostic::error(message).help("call `run_client` in each frame"));
        }
        Ok(())
    }
}
