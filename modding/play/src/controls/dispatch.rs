//! Sends an event to its handlers, and fires the timers after a tick's.

use std::sync::Arc;

use anno_core::__private::edit::variant_index;
use anno_core::Reflect;
use anno_core::dynamic::Dynamic;
use anno_lua::__private::{Argument, PRICE_OF_VALUE, Payload, count_work, error_text};
use anno_lua::mlua::{self, Value};
use anno_mods::Diagnostic;

use super::Controls;
use super::filters::comparable;
use super::listeners::{BEFORE_ALL, Listener, Rank, UNFILTERED, hash_with};
use super::profiler::Role;
use super::schedule::Channel;
use crate::events::EventKind;
use crate::state::{Task, Trigger};

/// One of the game's events on its way to the handlers.
pub(crate) enum Sent<'a, E> {
    Told(&'a E),
    /// The game wants the handlers' changes.
    Asked(&'a mut E),
}

impl<E> Sent<'_, E> {
    fn event(&self) -> &E {
        match self {
            Self::Told(event) => event,
            Self::Asked(event) => event,
        }
    }
}

/// Where an event has got to among its handlers. Those may add and cancel others meanwhile.
struct Cursor {
    after: Rank,
    /// A handler that is newer than the event does not get it.
    newest: u64,
}

fn field_of(kind: &EventKind, event: &dyn Dynamic, key: &str) -> Option<anno_core::Value> {
    kind.look_at(event, key, |place| comparable(place).ok()).flatten()
}

#[inline]
fn passes(listener: &Listener, kind: &EventKind, event: &dyn Dynamic) -> bool {
    listener.filter.iter().all(|(key, value)| field_of(kind, event, key).as_ref() == Some(value))
}

impl Controls {
    /// Begins to send an event. Gives the index of its variant, unless no handler or timer of these scripts needs it.
    #[inline]
    pub(crate) fn variant_to_send<E: Reflect>(&self, sent: &Sent<'_, E>) -> Result<Option<usize>, String> {
        let Some(variant) = variant_index(sent.event()) else { return Ok(None) };
        let kind = &self.events.kinds[variant];
        if kind.has_writable_fields && matches!(sent, Sent::Told(_)) {
            return Err(format!("handlers can change the event {:?}, so send it with `ask`", kind.name));
        }
        let is_tick = self.events.tick == Some(variant);
        let is_needed = is_tick || self.schedule.borrow().listeners(Channel::Game(variant)).is_some();
        self.timeline.advance(is_tick);
        // Client scripts get an event that is asked as its handlers leave it.
        if !(is_needed && kind.has_writable_fields) {
            self.post(variant, sent.event());
        }
        Ok(is_needed.then_some(variant))
    }

    /// Failures of handlers are [noted](Self::note). The error says why the event cannot be given to Lua.
    #[inline]
    pub(crate) fn send<E: Reflect>(&self, variant: usize, sent: Sent<'_, E>) -> Result<(), String> {
        let is_tick = self.events.tick == Some(variant);
        if is_tick {
            self.settle_order().map_err(|error| error_text(&error))?;
            self.count_tick();
        }
        self.call_handlers(variant, sent)?;
        if is_tick { self.fire_timers().map_err(|error| error_text(&error)) } else { Ok(()) }
    }

    #[inline]
    pub(super) fn count_tick(&self) {
        let ticks = &mut self.schedule.borrow_mut().progress.ticks;
        *ticks = ticks.saturating_add(1);
        self.profiler.begin_tick(*ticks);
    }

    #[inline]
    fn call_handlers<E: Reflect>(&self, variant: usize, mut sent: Sent<'_, E>) -> Result<(), String> {
        let (kind, mut cursor) = (&self.events.kinds[variant], self.cursor());
        let (mut hashes, mut argument, mut is_recorded) =
            (self.hashes_of(variant, sent.event()), self.argument(), false);
        while let Some(listener) = self.next_listener(Channel::Game(variant), &mut cursor, &hashes) {
            if !passes(&listener, kind, sent.event()) {
                continue;
            }
            if !std::mem::replace(&mut is_recorded, true) {
                argument
                    .set(sent.event(), kind.payload)
                    .map_err(|report| format!("the event does not fit: {report}"))?;
            }
            if let Some(Value::Table(changes)) =
                self.note(self.call(&listener.callback, Role("event", kind.name), &argument))
                && let (Sent::Asked(event), true) = (&mut sent, kind.has_writable_fields)
            {
                let taken = self.take_answer(kind, *event, &changes);
                self.note(taken.map_err(|error| self.at_callback(&listener.callback, error)));
                (hashes, is_recorded) = (self.hashes_of(variant, *event), false);
            }
        }
        if kind.has_writable_fields {
            self.post(variant, sent.event());
        }
        Ok(())
    }

    /// The handlers that would get an event now, if none of them changed anything.
    pub(super) fn listeners_of(&self, variant: usize, event: &dyn Dynamic) -> Vec<(Rank, Arc<Listener>)> {
        let mut listeners = self.listeners_on(Channel::Game(variant), &self.hashes_of(variant, event));
        listeners.retain(|(_, listener)| passes(listener, &self.events.kinds[variant], event));
        listeners
    }

    pub(super) fn listeners_on(&self, channel: Channel<'_>, hashes: &[u64]) -> Vec<(Rank, Arc<Listener>)> {
        let mut cursor = self.cursor();
        std::iter::from_fn(|| self.next_listener(channel, &mut cursor, hashes).map(|it| (cursor.after, it)))
            .collect()
    }

    /// The hashes under which the filters that may pass an event are filed.
    #[inline]
    fn hashes_of(&self, variant: usize, event: &dyn Dynamic) -> Vec<u64> {
        let (schedule, kind) = (self.schedule.borrow(), &self.events.kinds[variant]);
        let Some(listeners) = schedule.listeners(Channel::Game(variant)) else { return Vec::new() };
        let add = |hash, key: &&str| Some(hash_with(hash, key, &field_of(kind, event, key)?));
        listeners.field_sets().filter_map(|keys| keys.iter().try_fold(UNFILTERED, add)).collect()
    }

    fn cursor(&self) -> Cursor {
        Cursor { after: BEFORE_ALL, newest: self.schedule.borrow().progress.agenda.newest }
    }

    #[inline]
    fn next_listener(
        &self,
        channel: Channel<'_>,
        cursor: &mut Cursor,
        hashes: &[u64],
    ) -> Option<Arc<Listener>> {
        loop {
            let (rank @ (package, _, number), listener) =
                self.schedule.borrow().listeners(channel)?.next(cursor.after, hashes)?;
            cursor.after = rank;
            // Inside a script's call, each look counts towards its budget.
            if self.is_nested() {
                count_work(self.lua(), PRICE_OF_VALUE);
            }
            if self.has_met_a_limit() {
                return None;
            }
            if number <= cursor.newest && !self.members[&package].is_off.get() {
                return Some(listener);
            }
        }
    }

    /// Sends an event of anno's own.
    pub(super) fn tell(&self, name: &str, event: &impl Reflect) -> Result<(), Diagnostic> {
        self.post_named(name, event);
        let (mut cursor, mut argument) = (self.cursor(), Argument::default());
        argument.set(event, Payload::Whole).map_err(|report| Diagnostic::error(report.to_string()))?;
        while let Some(listener) = self.next_listener(Channel::Named(name), &mut cursor, &[]) {
            self.note(self.call(&listener.callback, Role("event", name), &argument));
        }
        Ok(())
    }

    /// Sends a mod's own event. `data` is a copy that no script has.
    pub(super) fn raise(&self, sender: usize, name: &str, data: &Value) -> Result<(), String> {
        let mut cursor = self.cursor();
        self.nested(|| {
            self.post_raised(sender, name, data);
            while let Some(listener) = self.next_listener(Channel::Named(name), &mut cursor, &[]) {
                self.note(self.hand_over((cursor.after, &listener), name, sender, data));
            }
            Ok(())
        })
    }

    /// Calls one handler of a mod's own event, if its filter passes `data`.
    pub(super) fn hand_over(
        &self,
        ((package, _, number), listener): (Rank, &Listener),
        name: &str,
        sender: usize,
        data: &Value,
    ) -> Result<Value, Diagnostic> {
        self.enter(package, Role("event", name), &listener.callback.body, || {
            let payload = self.payload_of(package, number)?.map(|(payload, _)| payload);
            self.deliver.call((payload, data, sender, package))
        })
    }

    /// The timer of a mod that is switched off stays in the agenda, and fires once a reload has switched that on.
    #[inline]
    pub(super) fn fire_timers(&self) -> mlua::Result<()> {
        let next = || if self.has_met_a_limit() { None } else { self.schedule.borrow_mut().take_due() };
        while let Some((number, task)) = next() {
            if let Some(package) =
                self.package_of(&task.mod_name).filter(|package| !self.members[package].is_off.get())
            {
                self.fire(package, number, task)?;
            }
        }
        Ok(())
    }

    fn fire(&self, package: usize, number: u64, mut task: Task) -> mlua::Result<()> {
        let payload = self.payload_of(package, number)?;
        if let Trigger::Timer { due, period: Some(period) } = &mut task.trigger
            && let mut schedule = self.schedule.borrow_mut()
            && let Some(next) = schedule.progress.ticks.checked_add((*period).max(1))
        {
            *due = next;
            schedule.insert((package, true, number), task, None);
        } else {
            self.end_task(package, number)?;
        }
        if let Some((payload, body)) = payload {
            self.note(self.enter(package, Role("timer", ""), &body, || self.fire.call(payload)));
        }
        Ok(())
    }
}
