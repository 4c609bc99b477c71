//! Writing a run's progress, on a thread of its own, so that a reader who stops reading holds nothing up.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{SyncSender, sync_channel};

use crate::session::replay::Moment;

/// Past this many lines that wait for the reader, new ones are dropped. The journal has them all.
const MAX_WAITING: usize = 4096;
const MAX_HELD_NOTES: usize = 20;

/// What the supervisor has to say while it runs.
pub enum Progress {
    Moment(Box<Moment>),
    Note(String),
}

pub type Tell<'a> = &'a mut (dyn FnMut(Progress) + Send);

enum Order {
    Print(Progress),
    Hold,
}

#[derive(Clone)]
pub struct Printer {
    orders: SyncSender<Order>,
    dropped: Arc<AtomicUsize>,
}

impl Printer {
    /// Runs `work` with a printer, and returns when all that it said has been told.
    pub fn during<T>(tell: Tell, work: impl FnOnce(&Self) -> T) -> T {
        let (orders, waiting) = sync_channel(MAX_WAITING);
        let dropped = Arc::new(AtomicUsize::new(0));
        let printer = Self {
            orders,
            dropped: dropped.clone(),
        };
        std::thread::scope(|scope| {
            scope.spawn(move || {
                let mut held: Option<Vec<String>> = None;
                for order in waiting {
                    match (order, &mut held) {
                        (Order::Hold, _) => drop(held.get_or_insert_default()),
                        (Order::Print(progress), None) => tell(progress),
                        (Order::Print(Progress::Note(text)), Some(notes))
                            if notes.len() < MAX_HELD_NOTES =>
                        {
                            notes.push(text)
                        }
                        (Order::Print(_), Some(_)) => {}
                    }
                }
                for text in held.unwrap_or_default() {
                    tell(Progress::Note(text));
                }
                if let count @ 1.. = dropped.load(Ordering::Relaxed) {
                    tell(Progress::Note(format!(
                        "{count} lines of progress were dropped because nobody read them; `codeman replay --run` shows all"
                    )));
                }
            });
            let result = work(&printer);
            drop(printer);
            result
        })
    }

    fn send(&self, order: Order) {
        if self.orders.try_send(order).is_err() {
            self.dropped.fetch_add(1, Ordering::Relaxed);
        }
    }

    pub fn moment(&self, moment: Moment) {
        self.send(Order::Print(Progress::Moment(moment.into())));
    }

    pub fn note(&self, text: impl Into<String>) {
        self.send(Order::Print(Progress::Note(text.into())));
    }

    /// While a person's terminal shows the agent, nothing else may write to it. Notes then wait until the end.
    pub fn hold(&self) {
        self.send(Order::Hold);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reader_who_does_not_read_holds_nothing_up_and_learns_what_was_dropped() {
        let (unblock, blocked) = std::sync::mpsc::channel::<()>();
        let (mut told, sent) = (Vec::new(), MAX_WAITING + 100);
        let mut tell = {
            let told = &mut told;
            move |progress| {
                let _ = blocked.recv();
                if let Progress::Note(text) = progress {
                    told.push(text);
                }
            }
        };
        Printer::during(&mut tell, |printer| {
            (0..sent).for_each(|_| printer.note("a line"));
            drop(unblock);
        });
        let dropped = sent - (told.len() - 1);
        assert!(dropped >= 99 && told.pop().unwrap().starts_with(&format!("{dropped} lines")));
    }
}
