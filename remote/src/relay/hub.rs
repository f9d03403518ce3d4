//! Joins the one extension that is connected to the one engine that is.

use std::{sync::Arc, time::Duration};

use tokio::{
    sync::{mpsc, watch},
    time::interval,
};

use super::{
    Approvals, State,
    router::{Out, Router},
    wire::{Activity, Command, Done, FromExtension, ToExtension},
};
use crate::{
    if_any,
    pairing::{Channel, Upkeep},
    socket::Socket,
};

const RECENT_ACTIONS: usize = 20;
const APPROVALS_CHECK: Duration = Duration::from_secs(1);

pub enum Arrival {
    Extension(Box<Channel>),
    Engine(Socket),
    Action(Done),
}

pub struct Hub {
    extension: Option<Box<Channel>>,
    engine: Option<Socket>,
    router: Router,
    activity: Activity,
    approvals: Arc<dyn Approvals>,
    state: watch::Sender<State>,
}

impl Hub {
    pub fn new(approvals: Arc<dyn Approvals>, state: watch::Sender<State>) -> Self {
        Self {
            extension: None,
            engine: None,
            router: Router::default(),
            activity: Activity::default(),
            approvals,
            state,
        }
    }

    pub async fn run(mut self, mut arrivals: mpsc::UnboundedReceiver<Arrival>) {
        let mut approval_checks = interval(APPROVALS_CHECK);
        approval_checks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        loop {
            let is_connected = self.extension.is_some();
            let from_extension = if_any(self.extension.as_mut().map(|channel| channel.receive()));
            let from_engine = if_any(self.engine.as_mut().map(Socket::receive::<Command>));
            tokio::select! {
                arrival = arrivals.recv() => match arrival {
                    Some(arrival) => self.welcome(arrival),
                    None => return,
                },
                message = from_extension => match message {
                    Some(message) => self.on_extension(message),
                    None => self.drop_extension(),
                },
                command = from_engine => match command {
                    Some(command) if command.method != "Browser.close" => self.router.on_command(command),
                    _ => self.drop_engine(),
                },
                _ = approval_checks.tick(), if is_connected => self.check_approvals(),
            }
            self.deliver();
        }
    }

    fn welcome(&mut self, arrival: Arrival) {
        match arrival {
            Arrival::Extension(channel) => {
                if let Some(earlier) = &self.extension {
                    earlier.send(&Upkeep::Replaced);
                    self.drop_extension();
                }
                self.extension = Some(channel);
                self.show_activity();
            }
            Arrival::Engine(socket) if self.state.borrow().status.is_some() => {
                self.drop_engine();
                self.engine = Some(socket);
            }
            Arrival::Engine(_) => {}
            Arrival::Action(done) => {
                self.activity.actions.insert(0, done);
                self.activity.actions.truncate(RECENT_ACTIONS);
                self.show_activity();
            }
        }
    }

    fn on_extension(&mut self, message: FromExtension) {
        match &message {
            FromExtension::Status(status) => {
                self.state.send_modify(|state| state.status = Some(status.clone()))
            }
            FromExtension::Answer { approval, allow } => {
                self.approvals.answer(approval, *allow);
                self.check_approvals();
            }
            _ => {}
        }
        self.router.on_extension(message);
    }

    /// Closing the engine's socket fails whatever it has in flight. Nothing is kept to send again.
    fn drop_extension(&mut self) {
        self.state.send_modify(|state| *state = State { status: None, losses: state.losses + 1 });
        (self.extension, self.engine, self.router) = (None, None, Router::default());
    }

    fn drop_engine(&mut self) {
        if self.engine.take().is_some() {
            self.router.reset();
        }
    }

    fn check_approvals(&mut self) {
        let pending = self.approvals.pending();
        if pending != self.activity.approvals {
            self.activity.approvals = pending;
            self.show_activity();
        }
    }

    fn show_activity(&self) {
        if let Some(extension) = &self.extension {
            extension.send(&ToExtension::Activity(self.activity.clone()));
        }
    }

    fn deliver(&mut self) {
        for out in self.router.take_output() {
            match (out, &self.engine, &self.extension) {
                (Out::Engine(message), Some(engine), _) => engine.send(&message),
                (Out::Extension(message), _, Some(extension)) => extension.send(&message),
                _ => {}
            }
        }
    }
}
