//! From the address that a caller has written to a part of an item, or else to the nearest that exist.

use thermite_ladder::ir::Name;
use thermite_syntax::{
    Address,
    address::{self, Part},
};

use super::{Change, Edit};
use crate::{
    base::{error::Error, spelling},
    queries::{
        db::{Db, Def, Inputs, is_prelude},
        items::{self, Place},
    },
};

const NEAREST: usize = 6;

/// The item that a name or an address means.
pub(crate) fn find_item(db: &dyn Db, address: &str) -> Result<Name, Error> {
    let name = Name::new(address.split('.').next().unwrap_or(address));
    if !is_prelude(&name) && items::places(db, Def::of(db, &name)).next().is_some() {
        return Ok(name);
    }
    // What is not found may lie in what could not be read.
    Inputs::get(db).require_readable(db)?;
    let names = spelling::nearest(&name, items::package_names(db).iter().map(Name::to_string).collect(), NEAREST / 2);
    let whole = |other: &String| format!("{other}{}", &address[name.len()..]);
    let exists = |address: &String| address.parse().is_ok_and(|it: Address| addresses(db, &it.item).contains(&it));
    let nearest = names.into_iter().map(|other| Some(whole(&other)).filter(exists).unwrap_or(other)).collect();
    Err(Error::UnknownAddress { address: address.into(), nearest })
}

fn addresses(db: &dyn Db, name: &Name) -> Vec<Address> {
    let item = items::places(db, Def::of(db, name)).last().and_then(|place| items::parse(db, place.text(db)).item());
    item.iter().flat_map(address::all).map(|(address, _)| address).collect()
}

pub(crate) fn unknown(db: &dyn Db, item: &Name, edit: &Edit) -> Error {
    let mut all = addresses(db, item);
    if matches!(edit.change, Change::Fill(_)) && all.iter().any(|address| matches!(address.part, Part::Hole(_))) {
        all.retain(|address| matches!(address.part, Part::Hole(_)));
    }
    let nearest = spelling::nearest(&edit.address, all.iter().map(Address::to_string).collect(), NEAREST);
    Error::UnknownAddress { address: edit.address.clone(), nearest }
}

pub(crate) fn resolve(db: &dyn Db, edit: &Edit) -> Result<Address, Error> {
    if edit.address.starts_with('?') {
        let holes = items::package_names(db)
            .iter()
            .flat_map(|name| addresses(db, name))
            .filter(|it| matches!(it.part, Part::Hole(_)));
        let (mut named, others): (Vec<_>, Vec<_>) = holes.partition(|hole| hole.part.to_string()[1..] == edit.address);
        named.dedup();
        let listed = |holes: &[Address]| holes.iter().take(NEAREST).map(Address::to_string).collect::<Vec<_>>();
        return match named.len() {
            0 => Inputs::get(db)
                .require_readable(db)
                .and(Err(Error::UnknownAddress { address: edit.address.clone(), nearest: listed(&others) })),
            1 => Ok(named.remove(0)),
            _ => Err(Error::Invalid(format!(
                "several items have `{}`; write one of `{}`",
                edit.address,
                listed(&named).join("`, `")
            ))),
        };
    }
    let item = find_item(db, &edit.address)?;
    let address: Address = edit.address.parse().map_err(|_| unknown(db, &item, edit))?;
    if matches!(edit.change, Change::Fill(_)) && !matches!(address.part, Part::Hole(_)) {
        let holes = addresses(db, &item).into_iter().find(|it| matches!(it.part, Part::Hole(_)));
        let advice = holes.map_or("replace it instead".into(), |hole| format!("fill `{hole}`, or replace it instead"));
        return Err(Error::Invalid(format!("`{address}` is no hole; {advice}")));
    }
    Ok(address)
}

/// Of a name that is defined more than once, the last definition can be removed, and nothing else done.
pub(crate) fn place_of(db: &dyn Db, address: &Address, edit: &Edit) -> Result<Place, Error> {
    let places: Vec<Place> = items::places(db, Def::of(db, &address.item)).collect();
    if places.len() > 1 && (address.part != Part::Whole || edit.change != Change::Remove) {
        return Err(Error::Invalid(format!(
            "`{}` is defined more than once; removing it takes out the last",
            address.item
        )));
    }
    places.last().copied().ok_or_else(|| Error::UnknownAddress { address: edit.address.clone(), nearest: Vec::new() })
}
