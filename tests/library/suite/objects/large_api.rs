//! A cross-section of the API of a large factory game, with each construct that such an API is made of.

use std::collections::{BTreeMap, BTreeSet};

use anno::lua::api::Functions;
use anno::lua::mlua::Lua;
use anno::{Reflect, Value};
use glam::DVec2;

/// What buildings and avatars have in common, as a base class.
#[derive(Reflect, Clone, Copy)]
#[anno(object)]
struct Body {
    slot: usize,
}

#[derive(Reflect, Clone, Copy)]
#[anno(object)]
struct Building {
    #[anno(flatten)]
    body: Body,
}

#[derive(Reflect, Clone, Copy)]
#[anno(object)]
struct Avatar {
    #[anno(flatten)]
    body: Body,
}

/// An object that is a part of another.
#[derive(Reflect, Clone, Copy)]
#[anno(object)]
struct Hold(#[anno(required)] Body);

#[derive(Reflect, Clone, PartialEq, Eq, PartialOrd, Ord)]
#[anno(object, transparent)]
struct Team(String);

/// An argument that takes an object or its name.
#[derive(Reflect)]
#[anno(untagged)]
enum WhichTeam {
    Object(Team),
    Name(String),
}

impl WhichTeam {
    fn team(self) -> Team {
        match self {
            Self::Object(team) => team,
            Self::Name(name) => Team(name),
        }
    }
}

/// A name alone, or a table with more.
#[derive(Reflect)]
#[anno(untagged)]
enum Goods {
    One(String),
    Many {
        #[anno(required)]
        name: String,
        #[anno(default = 1)]
        count: u32,
    },
}

/// Parameters that depend on the value of another.
#[derive(Reflect, Clone, Default)]
#[anno(tag = "sort", rename_all = "kebab-case")]
enum Sort {
    #[default]
    Crate,
    LongArm {
        reach: u8,
    },
}

#[derive(Reflect, Clone, Copy, Default)]
#[anno(numbered)]
enum Heading {
    #[default]
    North = 0,
    East = 4,
}

#[derive(Reflect)]
struct Plan {
    #[anno(required)]
    at: DVec2,
    team: Option<WhichTeam>,
    heading: Heading,
    #[anno(flatten)]
    sort: Sort,
}

#[derive(Reflect, Clone, Copy)]
#[anno(positional)]
struct Area {
    least: DVec2,
    most: DVec2,
}

#[derive(Default)]
struct Site {
    at: DVec2,
    team: Option<Team>,
    heading: Heading,
    sort: Sort,
    goods: BTreeMap<String, u32>,
    notes: Value,
    is_gone: bool,
}

#[derive(Default)]
struct Game {
    sites: Vec<Site>,
    truces: BTreeSet<(Team, Team)>,
}

type Fallible<T> = Result<T, &'static str>;

#[anno::api(include(Body, Building, Hold, Team, Ground))]
impl Game {
    /// A dictionary of objects.
    #[anno(get)]
    fn teams() -> BTreeMap<String, Team> {
        ["blue", "red"].map(|name| (name.into(), Team(name.into()))).into()
    }

    fn join(&mut self) -> Avatar {
        self.sites.push(Site::default());
        Avatar { body: Body { slot: self.sites.len() - 1 } }
    }
}

#[anno::api(part = Ground, table = "ground")]
impl Game {
    /// One table with optional keys, and a result that may be nil.
    fn place(&mut self, plan: Plan) -> Option<Building> {
        let Plan { at, team, heading, sort } = plan;
        self.sites.iter().all(|site| site.is_gone || site.at != at).then(|| {
            self.sites.push(Site { at, team: team.map(WhichTeam::team), heading, sort, ..Site::default() });
            Building { body: Body { slot: self.sites.len() - 1 } }
        })
    }

    /// A search whose conditions are all optional, and take one value or a list.
    fn search(
        &self,
        limit: Option<usize>,
        area: Option<Area>,
        #[anno(single_or_list, default)] team: Vec<WhichTeam>,
    ) -> Vec<Building> {
        let teams = Vec::from_iter(team.into_iter().map(|team| Some(team.team())));
        let is_wanted = |site: &Site| {
            area.is_none_or(|area| site.at.clamp(area.least, area.most) == site.at)
                && (teams.is_empty() || teams.contains(&site.team))
        };
        let slots = (0..self.sites.len()).filter(|slot| is_wanted(&self.sites[*slot]));
        slots.take(limit.unwrap_or(usize::MAX)).map(|slot| Building { body: Body { slot } }).collect()
    }
}

#[anno::api(game = Game)]
impl Body {
    #[anno(skip)]
    fn site(self, game: &Game) -> Fallible<&Site> {
        Some(&game.sites[self.slot]).filter(|site| !site.is_gone).ok_or("this is gone")
    }

    #[anno(get)]
    fn valid(self, game: &Game) -> bool {
        self.site(game).is_ok()
    }

    #[anno(get)]
    fn at(self, game: &Game) -> Fallible<DVec2> {
        Ok(self.site(game)?.at)
    }

    /// It is read as one type, and assigned as a wider one.
    #[anno(get)]
    fn team(self, game: &Game) -> Fallible<Option<&Team>> {
        Ok(self.site(game)?.team.as_ref())
    }

    #[anno(set)]
    fn set_team(self, game: &mut Game, team: Option<WhichTeam>) {
        game.sites[self.slot].team = team.map(WhichTeam::team);
    }

    #[anno(get)]
    fn hold(self) -> Hold {
        Hold(self)
    }

    /// A parameter of the base class takes each of its children.
    fn walk_to(self, game: &mut Game, other: Body) -> Fallible<()> {
        game.sites[self.slot].at = other.site(game)?.at;
        Ok(())
    }
}

#[anno::api(game = Game)]
impl Building {
    /// A member that only some sorts have.
    #[anno(get)]
    fn reach(self, game: &Game) -> Fallible<u8> {
        if let Sort::LongArm { reach } = self.body.site(game)?.sort {
            Ok(reach)
        } else {
            Err("this is no long arm")
        }
    }

    #[anno(get)]
    fn heading(self, game: &Game) -> Fallible<Heading> {
        Ok(self.body.site(game)?.heading)
    }

    /// Any plain data.
    #[anno(get)]
    fn notes(self, game: &Game) -> Fallible<&Value> {
        Ok(&self.body.site(game)?.notes)
    }

    #[anno(set)]
    fn set_notes(self, game: &mut Game, notes: Value) {
        game.sites[self.body.slot].notes = notes;
    }

    fn demolish(self, game: &mut Game, #[anno(default)] keep_goods: bool) -> bool {
        let site = &mut game.sites[self.body.slot];
        site.goods.retain(|_, _| keep_goods);
        !std::mem::replace(&mut site.is_gone, true)
    }
}

#[anno::api(game = Game)]
impl Hold {
    fn add(self, game: &mut Game, goods: Goods) -> u32 {
        let (name, count) = match goods {
            Goods::One(name) => (name, 1),
            Goods::Many { name, count } => (name, count),
        };
        *game.sites[self.0.slot].goods.entry(name).or_default() += count;
        count
    }

    fn contents(self, game: &Game) -> &BTreeMap<String, u32> {
        &game.sites[self.0.slot].goods
    }

    #[anno(several)]
    fn largest(self, game: &Game) -> Option<(&str, u32)> {
        self.contents(game).iter().map(|(name, count)| (&**name, *count)).max_by_key(|(_, count)| *count)
    }
}

#[anno::api(game = Game)]
impl Team {
    fn make_truce(&self, game: &mut Game, with: WhichTeam) -> bool {
        game.truces.insert((self.clone(), with.team()))
    }
}

#[test]
fn a_mod_can_be_written_in_it() {
    let (lua, functions, mut game) = (Lua::new(), Functions::new("game"), Game::default());
    lua.globals().set("game", functions.table(&lua).unwrap()).unwrap();
    let script = "
        local ground, red = game.ground, game.teams.red
        local crate = ground.place{at = {1, 1}, sort = 'crate', team = red}
        local arm = ground.place{at = crate.at + {4, 0}, sort = 'long-arm', reach = 2, heading = 4, team = 'blue'}
        assert(ground.place{at = arm.at, sort = 'crate'} == nil)
        assert(arm.reach == 2 and arm.heading == 4 and not pcall(function() return crate.reach end))

        local owners = {[crate] = 'me'}
        assert(owners[ground.search{area = {{0, 0}, {2, 2}}}[1]] == 'me')
        assert(#ground.search{team = {red, 'blue'}} == 2 and ground.search{team = 'blue', limit = 1}[1] == arm)

        local avatar = game.join()
        avatar:walk_to(arm)
        avatar.team = 'red'
        assert(avatar.at.x == 5 and avatar.team == red and not pcall(function() return avatar.reach end))
        assert(red:make_truce('blue') and not red:make_truce{with = game.teams.blue})

        assert(crate.hold == crate.hold and crate.hold:largest() == nil)
        assert(crate.hold:add('gear') + crate.hold:add{name = 'plate', count = 5} == 6)
        local name, count = crate.hold:largest()
        assert(name == 'plate' and count == 5 and crate.hold:contents().gear == 1)
        crate.notes = {label = {'spare', 2}}
        assert(crate.notes.label[2] == 2)

        assert(crate:demolish{keep_goods = true} and not crate.valid and avatar.valid)
        return crate.at";
    let error = functions.lend(&mut game, || lua.load(script).exec()).unwrap_err().to_string();
    assert!(error.contains("Body.at: this is gone"), "{error}");
    assert_eq!((game.sites.len(), game.sites[0].goods["plate"], game.truces.len()), (3, 5, 1));
}
