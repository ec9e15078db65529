use crate::{Approval, Receipt, Session};

pub fn log_in(user: u32, code: u64) -> Option<Session> {
    (user != 0 && code == 1234).then_some(Session { user, daily_limit: 10_000 })
}

pub fn balance_of(session: &Session) -> u64 {
    u64::from(session.user) * 100
}

pub fn send_payment(_: &Session, approval: Approval) -> Receipt {
    Receipt { user: approval.user, cents: approval.cents }
}
