//! Repair, through the library: the cascade alone, and scripted proposers that are honest and that are not.

mod cascade;
mod cheating;
mod dialogue;

use std::{collections::BTreeMap, sync::Mutex};

use sha2::{Digest, Sha256};
use thermite_db::{
    Host, Level, Settings,
    repair::{Cancel, Event, Orders, Outcome, Proposer, Repair, Reply, Request, Role, Step},
};

const FILE: &str = "a.th";

type Replies<'a> = &'a (dyn Fn(&Request) -> Option<String> + Sync);

struct Scripted<'a> {
    replies: Replies<'a>,
    asked: Mutex<Vec<Request>>,
}

impl Proposer for Scripted<'_> {
    fn name(&self, role: Role) -> String {
        format!("the test's {role}")
    }

    fn is_scripted(&self) -> bool {
        true
    }

    fn ask(&self, request: &Request, _: &Cancel) -> Result<Reply, String> {
        self.asked.lock().unwrap().push(request.clone());
        (self.replies)(request).map(|text| Reply::new(text, 1_000)).ok_or("no reply".into())
    }
}

struct Run {
    repair: Repair,
    events: Vec<Event>,
    asked: Vec<Request>,
}

fn alone(source: &str) -> Run {
    run(source, Settings::default(), &Orders::default(), None)
}

fn scripted(source: &str, replies: Replies) -> Run {
    run(source, Settings::default(), &Orders::default(), Some(replies))
}

/// Every run's whole log is audited.
fn run(source: &str, settings: Settings, orders: &Orders, replies: Option<Replies>) -> Run {
    let mut host = Host::new(settings.clone()).unwrap();
    host.set_file(FILE, source);
    let (proposer, mut events) = (replies.map(|replies| Scripted { replies, asked: Mutex::default() }), Vec::new());
    let repair =
        host.snapshot().repair(orders, proposer.as_ref().map(|it| it as _), |event| events.push(event.clone()));
    assert_eq!(&*host.snapshot().files()[0].1, source);
    let run = Run {
        repair: repair.unwrap(),
        events,
        asked: proposer.map_or(Vec::new(), |it| it.asked.into_inner().unwrap()),
    };
    run.audit(source, settings);
    run
}

impl Run {
    /// Each `verified` follows a passing, uncached check of the very text that is handed back, which checks again.
    fn audit(&self, source: &str, settings: Settings) {
        let mut files = BTreeMap::from([(FILE, source)]);
        files.extend(self.repair.rewrites.iter().map(|rewrite| (&*rewrite.file, &*rewrite.after)));
        let text: String = files.iter().map(|(path, text)| format!("{path}\0{text}\0")).collect();
        let mut host = Host::new(settings).unwrap();
        files.iter().for_each(|(path, text)| host.set_file(path, text));
        let (mut last_check, mut verified) = (None, Vec::new());
        for Event { item, step, .. } in &self.events {
            match step {
                Step::Checked { digest, uncached, passed, .. } => last_check = (*uncached && *passed).then_some(digest),
                Step::Verified { digest, .. } => {
                    assert_eq!((last_check, digest), (Some(digest), &format!("{:x}", Sha256::digest(&text))));
                    assert!(host.snapshot().check().unwrap().item(item).unwrap().level >= Level::L3, "{item}");
                    verified.push(item);
                }
                Step::Ended { outcome, .. } => assert_eq!(*outcome == Outcome::Proved, verified.contains(&item)),
                _ => {}
            }
        }
        let ended = self.events.iter().filter(|event| matches!(event.step, Step::Ended { .. }));
        assert_eq!(ended.count(), self.repair.items.len());
        assert!(self.repair.items.iter().all(|it| (it.outcome == Outcome::Proved) == verified.contains(&&it.item)));
        assert!(!verified.is_empty() || self.repair.rewrites.is_empty());
    }

    fn outcomes(&self) -> Vec<Outcome> {
        self.repair.items.iter().map(|item| item.outcome).collect()
    }

    #[track_caller]
    fn after(&self) -> &str {
        assert!(self.outcomes().iter().all(|outcome| *outcome == Outcome::Proved), "{:#?}", self.repair.items);
        &self.repair.rewrites[0].after
    }

    fn refusals(&self) -> Vec<&str> {
        self.events
            .iter()
            .filter_map(|it| if let Step::Refused { why, .. } = &it.step { Some(&**why) } else { None })
            .collect()
    }
}
