//! Keeps every answer short, whatever the package or a program holds.

/// By [`tokens_in`], which errs on the high side.
const TOKENS_IN_A_PAGE: usize = 1_750;

/// What is left of the last answer that was too long.
#[derive(Default)]
pub(super) struct Pages {
    text: String,
    start: usize,
}

impl Pages {
    pub(super) fn first(&mut self, text: String) -> String {
        *self = Pages { text, start: 0 };
        self.next().unwrap_or_default()
    }

    pub(super) fn next(&mut self) -> Option<String> {
        let rest = Some(&self.text[self.start..]).filter(|rest| !rest.is_empty())?;
        let (page, later) = rest.split_at(page_length(rest));
        self.start += page.len();
        // An answer ends in its verdict.
        let last = later.lines().last().filter(|last| last.len() <= 160 && last.is_ascii() && self.start == page.len());
        let last = last.map(|last| format!(", of which the last is: {last}")).unwrap_or_default();
        Some(match later.lines().count() {
            0 => page.into(),
            lines => {
                format!("{}\n[`more` gives the other {lines} lines{last}]\n", page.strip_suffix('\n').unwrap_or(page))
            }
        })
    }
}

pub(super) fn fits(text: &str) -> bool {
    page_length(text) == text.len()
}

/// It ends with a line, or else with a word, unless that would leave most of it empty.
fn page_length(text: &str) -> usize {
    let Some((end, _)) = tokens_in(text).find(|(_, tokens)| *tokens > TOKENS_IN_A_PAGE) else { return text.len() };
    let after = |mark| text[..end].rfind(mark).map(|last| last + 1).filter(|length| *length > end / 2);
    after('\n').or_else(|| after(' ')).unwrap_or(end)
}

/// Each character's offset, with the tokens up to it. A tokenizer takes a word a few letters at a time and a number
/// in threes. A very long word is likely to be no word, and like all else takes up to a token for each byte.
fn tokens_in(text: &str) -> impl Iterator<Item = (usize, usize)> {
    let (mut previous, mut word, mut run, mut tokens) = ('\n', 0, 0, 0);
    text.char_indices().map(move |(offset, c)| {
        word = if c.is_ascii_alphanumeric() { word + 1 } else { 0 };
        let (goes_on, most) = match c {
            'a'..='z' => {
                (previous.is_ascii_alphabetic() || (previous == ' ' && run == 1), if word > 10 { 1 } else { 4 })
            }
            '0'..='9' => (previous.is_ascii_digit(), 3),
            ' ' | '^' | '-' => (previous == c, 16),
            _ => (false, 1),
        };
        run = if goes_on && run < most { run + 1 } else { 1 };
        (previous, tokens) = (c, tokens + if run == 1 { c.len_utf8() } else { 0 });
        (offset, tokens)
    })
}

#[test]
fn the_pages_hold_all_of_a_text_and_each_is_short() {
    let (tokenizer, mut random) = (tiktoken_rs::o200k_base().unwrap(), fastrand::Rng::with_seed(1));
    let mut drawn = |from: &str| {
        let characters = Vec::from_iter(from.chars());
        String::from_iter((0..20_000).map(|_| characters[random.usize(..characters.len())]))
    };
    let base64 = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+/";
    let texts = [
        crate::services::models::SKILL.into(),
        drawn("0123456789abcdef"),
        drawn(base64),
        drawn("é😀語 "),
        drawn("01 \n"),
        drawn(&base64[..26]),
    ];
    for text in texts {
        let mut pages = Pages::default();
        let all = Vec::from_iter(std::iter::successors(Some(pages.first(text.clone())), |_| pages.next()));
        let longest = all.iter().map(|page| tokenizer.encode_ordinary(page).len()).max();
        assert!(longest < Some(2_000), "{longest:?} of {}", &all[0]);
        let joined = String::from_iter(all.iter().map(|page| page.split("[`more` gives").next().unwrap()));
        assert_eq!(joined.replace('\n', ""), text.replace('\n', ""));
    }
}
