//! Whole fits side by side, which keeps more threads busy than the steps within one fit can.

use std::collections::BTreeMap;
use std::sync::{Mutex, mpsc};
use std::thread;

use anyhow::Result;
use rayon::ThreadPoolBuilder;

/// With fewer jobs than this for each worker, one long job would leave the others idle.
const JOBS_PER_WORKER: usize = 2;

/// How the threads are shared out.
#[derive(Clone, Copy)]
pub struct Workers {
    pub count: usize,
    pub threads_each: usize,
}

impl Workers {
    /// As many as the threads, the `jobs` and the free memory allow, if a job takes these `bytes`.
    pub fn new(jobs: usize, bytes: usize) -> Self {
        let threads = rayon::current_num_threads();
        let fits = |&count: &usize| free_memory::check(bytes.saturating_mul(count)).is_ok();
        let count = (2..=threads.min(jobs / JOBS_PER_WORKER)).rev().find(fits).unwrap_or(1);
        Self { count, threads_each: threads / count }
    }

    /// Starts the `jobs` in order. `finished` gets each answer as it comes, and its error ends the run.
    pub fn run<Job, Answer: Send>(
        self,
        jobs: impl Iterator<Item = Job> + Send,
        work: impl Fn(Job) -> Answer + Sync,
        finished: impl FnMut(Answer) -> Result<()>,
    ) -> Result<()> {
        let jobs = Mutex::new(jobs);
        let next_answer = || {
            let job = jobs.lock().ok()?.next()?;
            Some(work(job))
        };
        thread::scope(|scope| {
            let (sender, answers) = mpsc::channel();
            for _ in 0..self.count {
                let pool = ThreadPoolBuilder::new().num_threads(self.threads_each).build()?;
                let (sender, answers) = (sender.clone(), std::iter::from_fn(&next_answer));
                scope.spawn(move || {
                    pool.install(|| { answers }.try_for_each(|one| sender.send(one)))
                });
            }
            drop(sender);
            answers.into_iter().try_for_each(finished)
        })
    }

    /// The answer for each job, in order.
    pub fn map<Job: Sync, Answer: Send>(
        self,
        jobs: &[Job],
        work: impl Fn(&Job) -> Result<Answer> + Sync,
    ) -> Result<Vec<Answer>> {
        let mut answers = BTreeMap::new();
        self.run(
            jobs.iter().enumerate(),
            |(at, job)| (at, work(job)),
            |(at, answer)| {
                answers.insert(at, answer?);
                Ok(())
            },
        )?;
        Ok(answers.into_values().collect())
    }
}
