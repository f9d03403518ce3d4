use eref_browser::{
    Action, Target,
    action::{Entry, Evaluate, On, Select},
};
use proptest::{prelude::*, test_runner::RngSeed};

use super::*;

/// A fixed seed unless `PROPTEST_RNG_SEED` gives one. `PROPTEST_CASES` makes a run longer.
fn config() -> ProptestConfig {
    let config = ProptestConfig { failure_persistence: None, ..ProptestConfig::default() };
    let is_unseeded = config.rng_seed == RngSeed::Random;
    ProptestConfig { rng_seed: if is_unseeded { RngSeed::Fixed(1) } else { config.rng_seed }, ..config }
}

const AWKWARD: &str =
    r#"([a-z提 \n\r\t"'`\\;#&$=(){}\[\]/“”‘’＂　-]|--force|--|&&|css=|link\[|\$\{A\}|help){0,8}"#;
/// Without a sound start, nearly every text would be refused at its first word.
const STARTS: &str =
    "|fill @e1 |fill #a |evaluate |find |find label |wait text |wait --text |select link\\[a\\] |screenshot ";
const SOUP: &str = r#"(\PC|[ \n\r"'`\\;#(){}\[\]/“”‘’]|evaluate |fill |click |wait |get |@e1 |link\[|\[link |css=|--in|--timeout |--selector |\$\{A\}){0,20}"#;

fn steps() -> impl Strategy<Value = Step> {
    let on = (r#"[a-z提 "'\\;#\[\]“”]{0,6}"#, prop::option::of(AWKWARD))
        .prop_map(|(name, within)| On { within, ..Target::named("link", name).into() });
    let action = (on, AWKWARD, AWKWARD, 0..3).prop_map(|(on, text, other, command)| match command {
        0 => Action::Fill(Entry { on, text, secret: None }),
        1 => Action::Select(Select { on, values: vec![text, other], only: false }),
        _ => Action::Evaluate(Evaluate { script: text, ..Evaluate::default() }),
    });
    action.prop_map(Step::from)
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn printed_steps_read_back(steps in prop::collection::vec(steps(), 1..4), separator in "; |\n|\r\n") {
        let text = steps.iter().map(print).collect::<Vec<_>>().join(&separator);
        prop_assert_eq!(parse(&escape_variables(&text)), Ok(Parsed::Steps(steps)), "{}", text);
    }

    #[test]
    fn any_text_gives_steps_that_read_back_or_one_line(start in STARTS, soup in SOUP) {
        let text = start + &soup;
        match parse(&text) {
            Ok(Parsed::Steps(steps)) => {
                // Whatever spelling was accepted, eref's own for it means the same.
                let printed: Vec<_> = steps.iter().map(print).collect();
                let Ok(Parsed::Steps(again)) = parse(&escape_variables(&printed.join("\n"))) else { panic!("{printed:?} is refused") };
                prop_assert_eq!(again.iter().map(print).collect::<Vec<_>>(), printed);
            }
            Ok(Parsed::Help(_)) => prop_assert!(text.contains("help") || text.contains("-h")),
            Err(error) => prop_assert_eq!(error.to_string().lines().count(), 1),
        }
        let words = split::split(&text).into_iter().flat_map(|statement| statement.words);
        let spans: Vec<_> = words.map(|word| word.span).collect();
        prop_assert!(spans.iter().all(|span| text.get(span.clone()).is_some()));
        prop_assert!(spans.is_sorted_by(|before, after| before.end <= after.start));
    }

    #[test]
    fn a_value_arrives_whole_from_a_variable_an_array_or_an_escape(value in AWKWARD) {
        let fill = |text: String| Step::from(Action::Fill(Entry { on: Target::css("a").into(), text, secret: None }));
        let expected = Ok(Parsed::Steps(vec![fill(value.clone())]));
        let variables = Variables::from_assignments(&[format!("A={value}")]).unwrap();
        prop_assert_eq!(&parse_with("fill css=a ${A}", &variables), &expected);
        prop_assert_eq!(&parse_with(&print(&fill(escape_variables(&value))), &variables), &expected);
        prop_assert_eq!(&parse_words(&["fill".into(), "css=a".into(), value]), &expected);
    }
}
