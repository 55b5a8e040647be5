//! Declaring a script function once, and all that derives from the declaration.

mod arg;
mod bulk;
mod declaration;
mod direct;
mod fault;
mod given;
mod numbers;
mod options;
mod reference;
mod take;

pub(crate) use arg::exact_arg;
pub use arg::{Arg, Name, Values, Whole, choice, number};
pub use bulk::{ColorList, IndexList, PointList, Position3, TexCoordList, words_of};
pub use declaration::{Declaration, Param, Reader, Role};
pub(crate) use declaration::{declare, name_of};
pub use direct::*;
pub use fault::{Fault, Outcome, describe};
pub use given::*;
pub use numbers::{Operand, Parts, PerAxis, Picks, Signed, Steps};
pub use options::read_options;
pub use reference::{Word, help, reference, vocabulary};
pub use take::{Mut, Take};
