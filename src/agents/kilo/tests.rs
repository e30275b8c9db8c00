use super::AGENT;
use crate::agents::testing::{at_home, fixture, locate, open_todos, outline, read};
use crate::agents::{Caller, named, session_in_file};

#[test]
fn a_recorded_session_is_kilos_and_not_opencodes() {
    let env = at_home(&fixture("")).with("XDG_DATA_HOME", fixture("")).with("KILO", "1").with("OPENCODE", "1");
    let located = locate(&AGENT, &env, "ses_");
    let session = read(&located);
    assert_eq!(outline(&session)[0], "Prompt: Fix the cart total. Never edit test_cart.py.");
    assert!(outline(&session).contains(&"$ python3 -m unittest -q => Code(1)".into()));
    assert_eq!(open_todos(&session), ["Run the tests", "Add a changelog entry"]);
    assert_eq!([session.agent, session_in_file(&located.path).unwrap().agent.name], ["kilo"; 2]);
    let callers = ["kilo", "opencode"].map(|name| (named(name).unwrap().caller)(&env));
    assert_eq!(callers, [Caller::Unnamed, Caller::NotThisClient]);
}
