//! Writes random sketches, by the rules in `sketches.grammar`.

use fastrand::Rng;
use foldhash::HashMap;

struct Choice {
    needs: Vec<&'static str>,
    is_short: bool,
    text: &'static str,
}

pub struct Grammar(HashMap<&'static str, Vec<Choice>>);

impl Grammar {
    pub fn new() -> Self {
        let mut rules = HashMap::<_, Vec<_>>::default();
        for line in include_str!("sketches.grammar").lines().filter(|line| !line.is_empty() && !line.starts_with("//"))
        {
            let (head, choices) = line.split_at(line.find([':', '=']).expect("a rule has a sign"));
            let mut words = head.split_whitespace();
            let (name, is_short) = (words.next().expect("a rule has a name"), choices.starts_with(':'));
            let choice = |text| Choice { needs: words.clone().collect(), is_short, text };
            rules.entry(name).or_default().extend(choices[2..].split(" ¦ ").map(choice));
        }
        Self(rules)
    }

    pub fn sketch(&self, seed: u64) -> String {
        let (mut random, mut sketch) = (Rng::with_seed(seed), String::new());
        // Most are short. A long one takes ten times as long to compile.
        let room = if random.u32(0..16) == 0 { random.u32(8..64) } else { random.u32(1..6) };
        self.write("sketch", &[], room, &mut random, &mut sketch);
        sketch.replace(";;", "\n").replace("; ", ";\n").replace(" { ", " {\n")
    }

    /// Each long choice shrinks the `room` that is left for those within it.
    fn write(&self, rule: &str, flags: &[&'static str], room: u32, random: &mut Rng, sketch: &mut String) {
        let allowed =
            |choice: &&Choice| (choice.is_short || room > 0) && choice.needs.iter().all(|flag| flags.contains(flag));
        let choice = random.choice(self.0[rule].iter().filter(allowed).collect::<Vec<_>>()).expect("a rule can end");
        let mut pieces = choice.text.split('@');
        sketch.extend(pieces.next());
        for piece in pieces {
            let (rule, mut rest) = word(piece, |c| c.is_ascii_lowercase() || c == '_');
            let mut flags = flags.to_vec();
            while let Some((sign @ ("+" | "-"), after)) = rest.split_at_checked(1) {
                let flag;
                (flag, rest) = word(after, |c| c.is_ascii_uppercase());
                flags.retain(|other| *other != flag);
                flags.extend((sign == "+").then_some(flag));
            }
            self.write(rule, &flags, if choice.is_short { room } else { room * random.u32(1..=3) / 4 }, random, sketch);
            sketch.push_str(rest);
        }
    }
}

fn word(text: &str, is_letter: fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !is_letter(c)).unwrap_or(text.len()))
}
