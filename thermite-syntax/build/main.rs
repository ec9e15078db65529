mod fingerprint;

fn main() {
    fingerprint::publish(&["src"], "");
}
