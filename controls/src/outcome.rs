//! How the work on a control ended. A text that is `None` is secret.

pub type Outcome<T = ()> = Result<T, Stop>;

#[derive(Debug, PartialEq)]
pub enum Stop {
    Failed(Failure),
    /// The input was not sent, as its element is covered, disabled or has changed. The tab knows which.
    Refused,
    /// A dialog has opened, or the tab has closed.
    Interrupted,
    /// The tab cannot go on, and knows why.
    Halted,
}

/// It worked, but not quite as one would assume.
#[derive(Clone, Debug, PartialEq)]
pub enum Note {
    Changed {
        holds: Option<String>,
    },
    Shows {
        holds: String,
    },
    /// The page took the text, and emptied the field.
    Taken,
    /// The option came only with the typing, and is that text to the letter.
    AnyText {
        value: String,
        options: Vec<String>,
    },
}

#[derive(Debug, PartialEq)]
pub enum Failure {
    Disabled,
    Readonly,
    TakesNoText,
    /// It went away before the work was done.
    Vanished,
    Rejected {
        holds: Option<String>,
    },
    NotKept {
        holds: String,
    },
    Form {
        form: String,
        holds: Option<String>,
    },
    OutOfRange {
        least: Option<f64>,
        most: Option<f64>,
        holds: String,
    },
    LostFocus {
        sent: usize,
        of: usize,
    },
    /// A field of one line would send the text before the break.
    LineBreak,
    CodeLength {
        boxes: usize,
        given: usize,
    },
    CodeRefused {
        at: usize,
    },
    NoOptions,
    NoOption {
        value: String,
        options: Vec<String>,
        chosen: Vec<String>,
    },
    Twins {
        value: String,
        values: Vec<String>,
    },
    OptionDisabled {
        value: String,
    },
    NoDay {
        value: String,
    },
    NoEditor,
    Unreadable,
    WheelStuck,
    Places {
        count: usize,
        around: Vec<String>,
    },
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}
