//! Which addresses the hosts of a row let foreign code reach, and listen on.

use std::{
    collections::BTreeSet,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    slice,
    sync::Mutex,
};

const AF_INET: u16 = 2;
const AF_INET6: u16 = 10;
const DNS_PORT: u16 = 53;

/// Each name that the program has looked up, in lower case, with each address that it was given. A second lookup would
/// not do, since it may well give other addresses.
static ANSWERS: Mutex<BTreeSet<(String, IpAddr)>> = Mutex::new(BTreeSet::new());

/// Takes the place of the C library's function, to see its answers.
#[cfg(target_env = "gnu")]
mod lookup {
    use std::ffi::{CStr, c_char, c_int, c_void};

    const RTLD_NEXT: isize = -1;
    const EAI_FAIL: c_int = -4;

    /// C's `struct addrinfo`.
    #[repr(C)]
    struct Answer {
        kinds: [c_int; 4],
        length: u32,
        address: *const u8,
        name: *const c_char,
        next: *const Answer,
    }

    type Lookup = unsafe extern "C" fn(*const c_char, *const c_char, *const Answer, *mut *const Answer) -> c_int;

    unsafe extern "C" {
        fn dlsym(library: isize, name: *const c_char) -> *const c_void;
    }

    #[unsafe(no_mangle)]
    unsafe extern "C" fn getaddrinfo(
        name: *const c_char,
        service: *const c_char,
        hints: *const Answer,
        answers: *mut *const Answer,
    ) -> c_int {
        // SAFETY: the symbol has this type, and its arguments are passed on unchanged. On success it has made the list.
        unsafe {
            let real: Option<Lookup> = std::mem::transmute(dlsym(RTLD_NEXT, c"getaddrinfo".as_ptr()));
            let status = real.map_or(EAI_FAIL, |real| real(name, service, hints, answers));
            if status == 0 && !name.is_null() {
                let name = CStr::from_ptr(name).to_string_lossy().to_ascii_lowercase();
                let all = std::iter::successors((*answers).as_ref(), |answer| answer.next.as_ref());
                let all = all.filter_map(|answer| super::socket_address(answer.address, answer.length));
                if let Ok(mut known) = super::ANSWERS.lock() {
                    known.extend(all.map(|address| (name.clone(), address.ip().to_canonical())));
                }
            }
            status
        }
    }
}

/// Reads a `sockaddr_in` or a `sockaddr_in6`. There is none in a send on a connected socket, or in a disconnection.
///
/// # Safety
/// The pointer is null, or leads to so many bytes.
pub(super) unsafe fn socket_address(pointer: *const u8, length: u32) -> Option<SocketAddr> {
    let bytes = (!pointer.is_null()).then(|| unsafe { slice::from_raw_parts(pointer, length as usize) })?;
    let (family, rest) = bytes.split_first_chunk()?;
    let (port, rest) = rest.split_first_chunk()?;
    let ip = match u16::from_ne_bytes(*family) {
        AF_INET => IpAddr::from(*rest.first_chunk::<4>()?),
        AF_INET6 => IpAddr::from(*rest.get(4..)?.first_chunk::<16>()?),
        _ => return None,
    };
    Some(SocketAddr::new(ip, u16::from_be_bytes(*port)))
}

/// The `HOST` or `HOST:PORT` of a `net`.
struct Host<'a> {
    name: &'a str,
    port: Option<u16>,
}

impl Host<'_> {
    fn parse(text: &str) -> Host<'_> {
        let with_port = text.rsplit_once(':').filter(|_| text.parse::<IpAddr>().is_err());
        let (name, port) = with_port.and_then(|(name, port)| Some((name, port.parse().ok()?))).unzip();
        Host { name: name.unwrap_or(text).trim_matches(['[', ']']), port }
    }

    fn address(&self) -> Option<IpAddr> {
        self.name.split('%').next()?.parse().ok()
    }

    fn is_localhost(&self) -> bool {
        self.name.eq_ignore_ascii_case("localhost")
    }

    fn stands_for(&self, ip: IpAddr) -> bool {
        let ip = ip.to_canonical();
        self.name == "*"
            || self.address().is_some_and(|own| own.to_canonical() == ip)
            || (self.is_localhost() && (ip == Ipv4Addr::LOCALHOST || ip == Ipv6Addr::LOCALHOST))
            || ANSWERS.lock().is_ok_and(|known| known.contains(&(self.name.to_ascii_lowercase(), ip)))
    }
}

pub(super) fn may_reach(hosts: &[&str], peer: SocketAddr) -> bool {
    hosts.iter().map(|host| Host::parse(host)).any(|host| {
        // A lookup asks a name server, and then connects to port 0 of each answer to rank them.
        let is_lookup = host.address().is_none() && !host.is_localhost() && matches!(peer.port(), 0 | DNS_PORT);
        is_lookup || (host.stands_for(peer.ip()) && host.port.is_none_or(|port| port == peer.port()))
    })
}

/// The row must give the port too. Port 0 stands for any.
pub(super) fn may_listen(hosts: &[&str], own: SocketAddr) -> bool {
    let mut hosts = hosts.iter().map(|host| Host::parse(host));
    hosts.any(|host| host.stands_for(own.ip()) && host.port.is_some_and(|port| port == 0 || port == own.port()))
}
