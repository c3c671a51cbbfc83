//! Sends an event to its handlers, and fires the timers after a tick's.

use std::sync::Arc;

use anno_core::__private::edit::variant_index;
use anno_core::Reflect;
use anno_lua::__private::{Argument, PRICE_OF_VALUE, Payload, count_work, error_text};
use anno_lua::mlua::{self, Table, Value};
use anno_mods::Diagnostic;

use super::filters::{fields_of, fields_of_data};
use super::listeners::{BEFORE_ALL, Fields, Listener, Rank};
use super::profiler::Role;
use super::schedule::Channel;
use super::{Callback, Controls};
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
pub(super) struct Cursor<'a> {
    channel: Channel<'a>,
    after: Rank,
    /// The number of the newest handler that gets it. Those that are added later do not.
    newest: u64,
    /// Where the filters that may pass it are filed.
    hashes: Vec<u64>,
}

impl Cursor<'_> {
    /// For an event that has happened when `newest` was the number of the newest handler.
    pub(super) fn up_to(self, newest: u64) -> Self {
        Self { newest, ..self }
    }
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
            self.queue_for_client(variant, sent.event());
        }
        Ok(is_needed.then_some(variant))
    }

    /// Failures of handlers are [noted](Self::note). The error says why the event cannot be given to Lua.
    #[inline]
    pub(crate) fn send<E: Reflect>(&self, variant: usize, sent: Sent<'_, E>) -> Result<(), String> {
        let is_tick = self.events.tick == Some(variant);
        if let Some(world) = &self.world {
            self.follow_handles(world.handle_changes()).map_err(|error| error_text(&error))?;
        }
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
        let (kind, mut argument, mut is_recorded) = (&self.events.kinds[variant], self.argument(), false);
        let mut cursor = self.cursor(Channel::Game(variant), &fields_of(kind, sent.event()));
        loop {
            let Some(listener) = self.next_listener(&mut cursor, &fields_of(kind, sent.event())) else {
                break;
            };
            if !std::mem::replace(&mut is_recorded, true) {
                argument
                    .set(sent.event(), kind.payload)
                    .map_err(|report| format!("the event does not fit: {report}"))?;
            }
            if let Some(answer @ (Value::Table(_) | Value::Boolean(false))) =
                self.note(self.call(&listener.callback, Role("event", kind.name), &argument))
                && let (Sent::Asked(event), true) = (&mut sent, kind.has_writable_fields)
            {
                let taken = self.take_answer(kind, *event, answer);
                self.note(taken.map_err(|error| self.at_callback(&listener.callback, error)));
                (cursor.hashes, is_recorded) =
                    (self.cursor(cursor.channel, &fields_of(kind, *event)).hashes, false);
            }
        }
        if kind.has_writable_fields {
            self.queue_for_client(variant, sent.event());
        }
        Ok(())
    }

    /// The start of an event's way through its handlers.
    #[inline]
    pub(super) fn cursor<'a>(&self, channel: Channel<'a>, event: &impl Fields) -> Cursor<'a> {
        let schedule = self.schedule.borrow();
        let listeners = schedule.listeners(channel).filter(|listeners| listeners.has_filters());
        let hashes = listeners.map_or_else(Vec::new, |listeners| listeners.hashes_of(event));
        Cursor { channel, after: BEFORE_ALL, newest: schedule.progress.agenda.newest, hashes }
    }

    /// The next handler whose filter passes the event, and whose mod is not switched off.
    #[inline]
    pub(super) fn next_listener(
        &self,
        cursor: &mut Cursor<'_>,
        event: &impl Fields,
    ) -> Option<Arc<Listener>> {
        loop {
            let (rank @ (package, _, number), listener) =
                self.schedule.borrow().listeners(cursor.channel)?.next(cursor.after, &cursor.hashes)?;
            cursor.after = rank;
            // Inside a script's call, each look counts towards its budget.
            if self.is_nested() {
                count_work(self.lua(), PRICE_OF_VALUE * (1 + cursor.hashes.len()));
            }
            if self.has_met_a_limit() {
                return None;
            }
            if number <= cursor.newest && !self.members[&package].is_off.get() && listener.takes(event) {
                return Some(listener);
            }
        }
    }

    /// Sends an event of anno's own.
    pub(super) fn tell(&self, name: &str, event: &impl Reflect) -> Result<(), Diagnostic> {
        self.queue_named_for_client(name, event);
        let mut argument = Argument::default();
        argument.set(event, Payload::Whole).map_err(|report| Diagnostic::error(report.to_string()))?;
        self.call_each(self.cursor(Channel::Named(name), &|_: &str| None), name, &argument, &|_: &str| None);
        Ok(())
    }

    /// Calls the handlers of an event that none of them can change.
    pub(super) fn call_each(
        &self,
        mut cursor: Cursor<'_>,
        name: &str,
        argument: &Argument,
        event: &impl Fields,
    ) {
        while let Some(listener) = self.next_listener(&mut cursor, event) {
            self.note(self.call(&listener.callback, Role("event", name), argument));
        }
    }

    /// Sends a mod's own event. `data` is a copy that no script has.
    pub(super) fn raise(&self, sender: usize, name: &str, data: &Table) -> Result<(), String> {
        self.nested(|| {
            self.queue_raised_for_client(sender, name, data);
            self.hand_over(
                self.cursor(Channel::Named(name), &fields_of_data(self.lua(), data)),
                name,
                sender,
                data,
            );
            Ok(())
        })
    }

    /// Calls the handlers of a mod's own event, each with a copy of `data`.
    pub(super) fn hand_over(&self, mut cursor: Cursor<'_>, name: &str, sender: usize, data: &Table) {
        while let Some(listener) = self.next_listener(&mut cursor, &fields_of_data(self.lua(), data)) {
            let Callback { package, body, .. } = &listener.callback;
            let deliver = || self.deliver.call((body, data, sender, *package));
            self.note(self.enter(*package, Role("event", name), body, deliver));
        }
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
