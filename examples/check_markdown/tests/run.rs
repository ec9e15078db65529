use std::{fs, process::Command};

const PAGE: &str = "# Bytes

```thermite
const TOP: u8 = 255;
```

```rust
not Thermite
```

> ```thermite
> fn next(x: u8) -> u8
>   req x <= TOP
>   ens result == x + 1
>   fx  pure
> { x + 1 }
> ```
";

fn run(page: &str) -> (Option<i32>, String) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("page.md"), page).unwrap();
    let output =
        Command::new(env!("CARGO_BIN_EXE_check-markdown")).arg("page.md").current_dir(&folder).output().unwrap();
    (output.status.code(), String::from_utf8(output.stdout).unwrap())
}

#[test]
fn a_fault_is_placed_on_its_line_of_the_page() {
    for page in [PAGE.into(), format!("\u{feff}{}", PAGE.replace('\n', "\r\n"))] {
        let (code, said) = run(&page);
        assert_eq!(code, Some(1));
        assert!(
            said.starts_with("page.md:16: ") && said.ends_with("x = 255\npage.md: 1 of 2 items proved\n"),
            "{said}"
        );
    }
}

#[test]
fn a_page_passes_once_all_is_proved() {
    assert_eq!(run(&PAGE.replace("<=", "<")), (Some(0), "page.md: 2 of 2 items proved\n".into()));
}
