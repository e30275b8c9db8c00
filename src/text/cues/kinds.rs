//! The kinds of cue. To add one, name it here and give it a section of that name in each file of `../languages`.

macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident,)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub enum Cue {
            $($(#[$doc])* $kind,)*
        }

        pub(super) const SECTIONS: &[(Cue, &str)] = &[$((Cue::$kind, stringify!($kind)),)*];
    };
}

kinds! {
    // In what a person says.
    /// "Never", "do not"; but not in a report such as "I don't see it".
    Prohibition,
    /// "Always", "must", "keep".
    Obligation,
    /// A way of working, asked for in passing: "small commits", "tests first".
    Habit,
    /// An obligation that one change meets: "make sure", "it should not".
    Errand,
    /// "No, …", "instead".
    Correction,
    /// Reaches past the present task: "from now on", "this project".
    Sweeping,
    /// What any task involves: commits, tests, dependencies.
    Practice,
    /// Ties a clause to what was being done when it was said: "it", "here".
    Pointing,
    Negation,
    Only,
    /// May stand before the real opening of a sentence: "also", "please".
    Filler,
    /// A message made of these alone asks for nothing new: "ok, go on".
    Nudge,
    /// Sets the agent back to what it was doing: "try again".
    Retrying,
    /// Says what to do with a subject, and would fit any other task as well.
    TaskVerb,
    /// Narrows a subject, but any two tasks may share it: "page", "test".
    Generic,
    /// Asks for earlier work: "continue", "yesterday".
    EarlierWork,
    /// A reason follows: "because".
    Reason,
    /// Names a password or a token.
    Secret,
    /// Says that a tool or a service is not to be had.
    Unavailable,
    /// Before a unit of version control, says how work is to be divided: "separate", "small".
    Manner,
    /// Such a unit: a commit, a branch, a pull request.
    VersionControl,
    /// A step that any work ends on: "commit", "push", "open a PR".
    Routine,
    /// Orders one of them.
    Committing,
    Pushing,
    /// "Open a PR".
    Proposing,
    /// Puts a step off: "wait", "until", "skip".
    Deferral,
    /// Brings a checkout up to date: "git pull", "switch to main".
    Syncing,
    /// "Fix", "address": takes up what the agent has listed.
    Mending,
    /// As the opening, ties a message to the one before it: "also", "yes", "hmm".
    FollowUp,
    /// "I meant": says again what the request before it asked.
    Clarifying,
    /// As the opening, answers a question: "yes", "no".
    Verdict,
    /// After an option's number, says what the person thinks of it: "looks", "is".
    Judging,
    /// Opens a question that may lack its mark: "why", "is".
    Asking,
    /// Makes a question a request: "can you".
    PoliteRequest,
    /// Other words before a request: "let's", "I want to".
    Preamble,
    /// Opens a choice of tool or style: "use".
    Convention,
    /// Goes back on a rule: "actually", "you can".
    Reversal,
    /// Takes back the message before it: "ignore my last message".
    Retraction,
    /// "Write a handoff", "hand this off".
    AskForHandoff,
    /// The verb alone, whose object may be anything.
    HandOver,
    /// Names the document: "the notes".
    HandoffDocument,
    /// Sends work to another session.
    Elsewhere,
    Review,

    // In what an agent says or runs.
    /// Announces a step: "let me", "I'll".
    Narration,
    /// Announces a step that changes nothing: "let me check".
    Looking,
    /// A plan names a file without meaning to change it: "no changes", "for reference".
    Untouched,
    /// An item is named in order to leave it out: "all except 1".
    Excluding,
    /// A step for afterwards follows: "then".
    Later,
    /// As the opening, leans on the sentence before it: "this", "so".
    Anaphor,
    /// "If".
    Condition,
    /// "The cause is", "turns out".
    Finding,
    /// "We chose", "instead of".
    Decision,
    /// "Did not work", "reverted", "ruled out".
    DeadEnd,
    /// Goes back on an earlier claim: "I was wrong", "the real cause".
    Revision,
    /// "Added", "fixed".
    Achieved,
    /// Says what the code now does: "passes", "no longer".
    Working,
    /// In a closing reply, names what is left: "please run", "not yet".
    LookingAhead,
    /// Makes a question one between options: "which".
    Choice,
    /// A closing question that waits for no decision: "anything else?".
    Courtesy,
    /// "I", "we": an account of one's own work.
    FirstPerson,
    /// "You": an offer or a piece of advice.
    SecondPerson,
    /// Says that a failure does not come from the work in hand: "pre-existing".
    Unrelated,
    /// Beside a name and before a colon, makes what follows that one's words: "said".
    Attribution,
    /// In a program's output: "error", "failed".
    Fault,

    // In an agent's claim that checks pass.
    Tests,
    Linter,
    TypeCheck,
    Build,
    Checks,
    Passes,
    /// May stand between a subject and its verb: "are now".
    Link,
    All,
    /// May stand before a subject without picking a part of it.
    Article,
    /// Before a verb, makes the sentence a condition, a plan, a wish or a report of the past.
    Hedge,
    /// After a verb, limits it.
    Except,
    Failure,

    // In the titles, labels and items of a document.
    /// As a title in notes, over what no longer holds.
    Retiring,
    /// In a file's path: "plan", "spec".
    Specification,
    /// "Next steps".
    Next,
    /// As the first word of a title: "Next milestone".
    NextAdjective,
    /// "Next" or "resume" as part of a name.
    NotNext,
    /// Work under such a title is not to be done.
    RuledOut,
    /// "Next session".
    Successor,
    /// Beside a successor, makes a title about the work.
    Doing,
    /// Beside a successor, makes a title about the work's background.
    Background,
    StartingPoint,
    Resuming,
    Remaining,
    UnderWay,
    /// As the whole of a title.
    Plan,
    SomeDay,
    Past,
    /// What stands under such a title is a pattern or one of several cases, not this work.
    Pattern,
    /// Unticked boxes under such a title are conditions, not steps.
    Conditions,
    Done,
    /// As the whole of a short answer.
    None,
    /// As the opening of a sentence.
    NothingLeft,
    ToBeFilled,
    /// As the opening of a banner: "Superseded".
    Retired,
    ThisDocument,
    /// Before a number, an entry of a log.
    Entry,
    Verifying,
    /// With this, a title about tests is over what they need, not over how to run them.
    TestMaterial,
    /// Forbids the command beside it, or the block after it.
    Forbidding,
    /// As the first words before a block: it shows what a command prints.
    Output,
    /// As the whole of a title over work that is still to do.
    Open,
    OrderOfWork,
    /// Words to paste into a new session.
    Prompt,
    /// Before a number, a part of the work that follows the one before it.
    Stage,
    /// After "archived" or "superseded", shows that a line is about other texts.
    OtherTexts,
    /// As the first word of an entry's status.
    ClosedStatus,
    OpenStatus,
    /// Takes a closed status back: "partly", "not yet".
    Reservation,
    /// Calls a file the live one.
    Current,
    /// What follows is the thing to work on: "finish", "fix".
    TakingUp,
}

// `Cues` has one bit for each.
const _: () = assert!(SECTIONS.len() <= 128);
