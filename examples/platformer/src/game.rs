//! The game's own state, its events, and the functions and objects that scripts find.

use anno::Reflect;
use anno::ecs::EntityHandle;
use anno::runtime::Client;
use hecs::World;

use crate::data::Health;
use crate::input::{Key, Keys};
use crate::physics;
use crate::screen::{Screen, Stamp, Text};

type Play<'a> = anno::runtime::Play<'a, Event, Game, World>;

/// What scripts can handle.
#[derive(Reflect)]
#[anno(rename_all = "snake_case")]
pub enum Event {
    /// The bodies have moved. There are 60 of these in a second.
    #[anno(tick)]
    Tick,
    /// A key has gone down.
    Pressed(#[anno(required)] Press),
    /// An entity is about to lose hearts.
    BeforeHurt(#[anno(required)] Hurt),
    /// An entity has lost hearts.
    Hurt {
        /// It may have none left.
        #[anno(required)]
        target: EntityHandle,
    },
    /// A frame is being drawn. Only `client.lua` gets this.
    Draw,
}

/// Who has pressed what.
#[derive(Reflect)]
pub struct Press {
    #[anno(required)]
    pub(crate) player: Player,
    #[anno(required)]
    pub(crate) key: Key,
}

/// Who is hurt, and how badly.
#[derive(Reflect)]
pub struct Hurt {
    #[anno(required)]
    target: EntityHandle,
    /// Such as `"enemy"` or `"fall"`.
    cause: String,
    /// Set it to 0 to spare the target.
    #[anno(writable)]
    hearts: u8,
}

/// What peers share beside the world and the scripts.
#[derive(Reflect, Default)]
pub struct Game {
    pub(crate) tick: u64,
    pub(crate) seats: [PlayerState; 2],
}

/// The state behind a [`Player`].
#[derive(Reflect, Default)]
pub(crate) struct PlayerState {
    pub(crate) keys: Keys,
    pub(crate) score: u32,
    pub(crate) hero: Option<EntityHandle>,
}

#[anno::api(include(Player, EntityApi))]
impl Game {
    /// How many ticks have been played.
    #[anno(get)]
    fn tick(&self) -> u64 {
        self.tick
    }

    /// Both players.
    #[anno(get)]
    fn players(&self) -> [Player; 2] {
        Player::BOTH
    }

    /// Draws text over this frame, on a screen of 960 by 540.
    #[anno(client)]
    fn draw_text(screen: &mut Client<Screen>, text: Text) {
        screen.texts.push(text);
    }

    /// Draws a sprite over this frame, behind any text.
    #[anno(client)]
    fn draw_sprite(screen: &mut Client<Screen>, stamp: Stamp) {
        screen.stamps.push(stamp);
    }

    /// Where on the screen a place in the level is.
    #[anno(client, several)]
    fn to_screen(screen: &mut Client<Screen>, x: f32, y: f32) -> (f32, f32) {
        screen.camera.to_screen(x, y)
    }
}

/// One of the two players.
#[derive(Reflect, Clone, Copy)]
#[anno(object)]
pub(crate) struct Player(#[anno(range = 0..2)] usize);

impl Player {
    pub(crate) const BOTH: [Self; 2] = [Self(0), Self(1)];
}

#[anno::api(game = Game)]
impl Player {
    /// 1 or 2.
    #[anno(get)]
    fn number(&self) -> usize {
        self.0 + 1
    }

    /// The points so far.
    #[anno(get)]
    fn score(&self, game: &Game) -> u32 {
        game.seats[self.0].score
    }

    #[anno(set)]
    fn set_score(&self, game: &mut Game, score: u32) {
        game.seats[self.0].score = score;
    }

    /// The entity that the player steers, unless there is none or it has been despawned.
    #[anno(get)]
    fn hero(&self, game: &Game, play: &mut Play) -> Option<EntityHandle> {
        game.seats[self.0].hero.filter(|&hero| play.world().contains(hero.into()))
    }

    #[anno(set)]
    fn set_hero(&self, game: &mut Game, hero: Option<EntityHandle>) {
        game.seats[self.0].hero = hero;
    }
}

#[anno::api(part = EntityApi, on = EntityHandle)]
impl Game {
    /// The entities whose bodies overlap that of this one.
    fn touching(entity: EntityHandle, play: &mut Play) -> Vec<EntityHandle> {
        let mut others = physics::overlapping(play.world(), entity.into());
        // They come in the order of a query, which peers do not share.
        play.sort(&mut others);
        others.into_iter().map(EntityHandle::from).collect()
    }

    /// Takes as many hearts as the handlers of `before_hurt` leave, and sends `hurt` if that is any.
    fn hurt(
        &mut self,
        target: EntityHandle,
        play: &mut Play,
        cause: String,
        #[anno(default = 1)] hearts: u8,
    ) -> Result<(), String> {
        let asked = Event::BeforeHurt(Hurt { target, cause, hearts });
        let Event::BeforeHurt(Hurt { hearts: hearts @ 1.., .. }) = play.ask(self, asked)? else {
            return Ok(());
        };
        let health = play.world_mut(self).query_one_mut::<&mut Health>(target.into());
        let health = health.map_err(|_| "the entity is gone, or has no health")?;
        health.hearts = health.hearts.saturating_sub(hearts);
        play.emit(self, &Event::Hurt { target })
    }
}
