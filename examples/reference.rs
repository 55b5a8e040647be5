//! Prints the reference for every script function; `make reference` puts it in the docs.

fn main() {
    print!("{}", kiln_live::reference());
}
