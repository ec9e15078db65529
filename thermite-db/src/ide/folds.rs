//! The stretches of a file that an editor can fold away.

use std::ops::Range;

use thermite_syntax::SyntaxKind::*;

use crate::queries::{
    db::{Db, File},
    items::{self, Place},
};

/// Each runs over several lines, and an outer one comes before those within it.
pub(super) fn folds(db: &dyn Db, file: File) -> Vec<Range<usize>> {
    let (text, mut folds) = (file.text(db), Vec::new());
    for place in Place::all_in(db, file) {
        let item = place.span(db).range;
        let comment = place.comment_start(db)..item.start().into();
        folds.extend([comment.start..comment.start + text[comment].trim_end().len(), item.into()]);
        let bracketed = items::parse(db, place.text(db)).syntax().descendants().filter(|node| {
            matches!(node.kind(), BLOCK | MATCH_ARM_LIST | PARAM_LIST | ARG_LIST | ARRAY_EXPR | WITNESS)
        });
        folds.extend(bracketed.map(|node| Range::from(node.text_range() + item.start())));
    }
    folds.retain(|fold| text[fold.clone()].contains('\n'));
    folds
}
