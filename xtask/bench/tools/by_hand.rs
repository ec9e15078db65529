//! What the tools in `examples/` and `std` do, in plain Rust.

use std::{
    collections::HashMap,
    hint::black_box,
    io::{self, BufRead, BufReader, BufWriter, Read, Write},
    time::Instant,
};

const BUFFER: usize = 1 << 16;
const SYMBOLS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

fn fill(input: &mut impl Read, buffer: &mut [u8]) -> io::Result<usize> {
    let mut filled = 0;
    while let read @ 1.. = input.read(&mut buffer[filled..])? {
        filled += read;
    }
    Ok(filled)
}

/// The first 32 bits of the fractions of the primes' roots.
fn roots<const N: usize>(root: fn(f64) -> f64) -> [u32; N] {
    let mut primes = (2u32..).filter(|n| (2..*n).all(|d| n % d != 0));
    [(); N].map(|()| (root(primes.next().unwrap().into()).fract() * 4_294_967_296.0) as u32)
}

fn compress(hash: &mut [u32; 8], block: &[u8; 64], constants: &[u32; 64]) {
    let mut w = [0u32; 64];
    w.iter_mut().zip(block.as_chunks().0).for_each(|(word, bytes)| *word = u32::from_be_bytes(*bytes));
    for t in 16..64 {
        let (x, y) = (w[t - 15], w[t - 2]);
        let (s0, s1) = (x.rotate_right(7) ^ x.rotate_right(18) ^ x >> 3, y.rotate_right(17) ^ y.rotate_right(19) ^ y >> 10);
        w[t] = s1.wrapping_add(w[t - 7]).wrapping_add(s0).wrapping_add(w[t - 16]);
    }
    let [mut a, mut b, mut c, mut d, mut e, mut f, mut g, mut h] = *hash;
    for t in 0..64 {
        let s1 = e.rotate_right(6) ^ e.rotate_right(11) ^ e.rotate_right(25);
        let t1 = h.wrapping_add(s1).wrapping_add(e & f ^ !e & g).wrapping_add(constants[t]).wrapping_add(w[t]);
        let t2 = (a.rotate_right(2) ^ a.rotate_right(13) ^ a.rotate_right(22)).wrapping_add(a & b ^ a & c ^ b & c);
        (h, g, f, e, d, c, b, a) = (g, f, e, d.wrapping_add(t1), c, b, a, t1.wrapping_add(t2));
    }
    hash.iter_mut().zip([a, b, c, d, e, f, g, h]).for_each(|(word, more)| *word = word.wrapping_add(more));
}

fn sha256sum(input: &mut impl Read, out: &mut impl Write) -> io::Result<()> {
    let (mut hash, constants, mut buffer, mut length) = (roots(f64::sqrt), roots(f64::cbrt), vec![0; BUFFER], 0);
    let mut is_last = false;
    while !is_last {
        let count = fill(input, &mut buffer)?;
        (length, is_last) = (length + count as u64, count < BUFFER);
        if is_last {
            buffer.truncate(count);
            buffer.push(0x80);
            buffer.resize((count + 9).next_multiple_of(64) - 8, 0);
            buffer.extend((length * 8).to_be_bytes());
        }
        buffer.as_chunks().0.iter().for_each(|block| compress(&mut hash, block, &constants));
    }
    writeln!(out, "{}  -", hash.map(|word| format!("{word:08x}")).concat())
}

fn encode(input: &mut impl Read, out: &mut impl Write) -> io::Result<()> {
    let (mut buffer, mut line) = (vec![0; 57 * 1024], [0; 77]);
    let symbols = |[a, b, c]: [u8; 3]| [18, 12, 6, 0].map(|by| SYMBOLS[(u32::from_be_bytes([0, a, b, c]) >> by & 63) as usize]);
    while let count @ 1.. = fill(input, &mut buffer)? {
        for bytes in buffer[..count].chunks(57) {
            let (groups, rest) = bytes.as_chunks();
            line.as_chunks_mut().0.iter_mut().zip(groups).for_each(|(four, group)| *four = symbols(*group));
            let mut end = groups.len() * 4;
            if let [first, ..] = *rest {
                line[end..end + 4].copy_from_slice(&symbols([first, rest.get(1).copied().unwrap_or(0), 0]));
                line[end + 1 + rest.len()..end + 4].fill(b'=');
                end += 4;
            }
            line[end] = b'\n';
            out.write_all(&line[..=end])?;
        }
    }
    Ok(())
}

/// As the example does, it drops the line feeds from a block and then decodes it.
fn decode(input: &mut impl BufRead, out: &mut impl Write) -> io::Result<()> {
    let mut values = [64u8; 256];
    SYMBOLS.iter().zip(0..).for_each(|(symbol, value)| values[usize::from(*symbol)] = value);
    let (mut text, mut bytes, mut count) = (vec![0; BUFFER + 4], vec![0; BUFFER + 4], 0);
    while let chunk @ [_, ..] = input.fill_buf()? {
        for &byte in chunk {
            text[count] = byte;
            count += usize::from(byte != b'\n');
        }
        let (taken, mut length) = (chunk.len(), 0);
        input.consume(taken);
        for four in text[..count].as_chunks::<4>().0 {
            let [a, b, c, d] = four.map(|byte| u32::from(values[usize::from(byte)]));
            let kept = match four {
                _ if a | b | c | d < 64 => 3,
                [.., b'='] if a | b | c < 64 => 2,
                [.., b'=', b'='] if a | b < 64 => 1,
                _ => return Err(io::ErrorKind::InvalidData.into()),
            };
            bytes[length..length + 3].copy_from_slice(&(a << 18 | b << 12 | (c & 63) << 6 | d & 63).to_be_bytes()[1..]);
            length += kept;
        }
        out.write_all(&bytes[..length])?;
        text.copy_within(count / 4 * 4..count, 0);
        count %= 4;
    }
    if count == 0 { Ok(()) } else { Err(io::ErrorKind::InvalidData.into()) }
}

fn json(input: &mut impl Read, out: &mut impl Write) -> io::Result<()> {
    let mut text = Vec::new();
    input.read_to_end(&mut text)?;
    Ok(serde_json::to_writer(out, &serde_json::from_slice::<serde_json::Value>(&text)?)?)
}

/// Prints the median nanoseconds of each side.
fn race<T: PartialEq>(name: &str, sides: [&dyn Fn() -> T; 2]) {
    assert!(sides[0]() == sides[1]());
    let mut times = [vec![], vec![]];
    for side in [0, 1].repeat(9) {
        let start = Instant::now();
        black_box(sides[side]());
        times[side].push(start.elapsed().as_nanos());
    }
    times.iter_mut().for_each(|times| times.sort());
    println!("{name}:{}:{}", times[0][4], times[1][4]);
}

fn collections() {
    let mut random = fastrand::Rng::with_seed(1);
    let [keys, probes] = [(); 2].map(|()| Vec::from_iter((0..1_000_000).map(|_| random.u64(..2_000_000))));
    let sorted_by = |sort: fn(&mut [u64])| {
        let mut keys = keys.clone();
        sort(&mut keys);
        keys
    };
    race("std::sort against sort", [&|| sorted_by(proved::sort), &|| sorted_by(<[u64]>::sort)]);
    race("std::sort against sort_unstable", [&|| sorted_by(proved::sort), &|| sorted_by(<[u64]>::sort_unstable)]);
    let hits = || {
        let mut map = HashMap::new();
        keys.iter().zip(0usize..).for_each(|(key, at)| _ = map.insert(*key, at));
        probes.iter().filter(|key| map.contains_key(key)).count()
    };
    race("std::HashMap against HashMap", [&|| proved::hits(&keys, &probes), &hits]);
}

fn main() -> io::Result<()> {
    let mut input = BufReader::with_capacity(BUFFER, io::stdin().lock());
    let mut out = BufWriter::with_capacity(BUFFER, io::stdout());
    match std::env::args().skip(1).collect::<Vec<_>>().join(" ").as_str() {
        "sha256sum" => sha256sum(&mut input, &mut out)?,
        "base64" => encode(&mut input, &mut out)?,
        "base64 -d" => decode(&mut input, &mut out)?,
        "json" => json(&mut input, &mut out)?,
        _ => collections(),
    }
    out.flush()
}
