//! The page's two pictures, as inline SVG: what each job did over the night, and how the quota was used.

use std::collections::BTreeMap;

use maud::{Markup, html};

use crate::report::morning::{QuotaPoint, Report};
use crate::report::words::{self, WallClock};
use crate::session::history::Activity;
use crate::time::Period;
use crate::verdict::name_of;

/// The width of both pictures, in their own units. It bounds their size, however long the run.
const WIDTH: u64 = 600;
const MAX_SERIES: usize = 6;

pub fn timelines(report: &Report, clock: &WallClock) -> Markup {
    let (start, end) = (report.status.started_at, report.status.updated_at);
    html! {
        h2 { "Timeline" }
        div.card {
            @for timeline in &report.job_timelines {
                @if report.job_timelines.len() > 1 { div.faint { "Job " (timeline.job) } }
                svg.bar role="img" aria-label="Activity over time" preserveAspectRatio="none" viewBox={ "0 0 " (WIDTH) " 1" } {
                    @for (activity, left, width) in stretches(&timeline.parts(start, end, WIDTH)) {
                        rect.(name_of(&activity)) x=(left) width=(width) height="1" {}
                    }
                }
            }
            (axis(report, clock))
            p.legend.faint {
                @for (activity, length) in report.activities() {
                    @let name = name_of(&activity);
                    (legend(&name, &format!("{name} {}", words::length(length))))
                }
            }
        }
    }
}

/// Each run of equal parts, with where it starts and how long it is.
fn stretches(parts: &[Activity]) -> impl Iterator<Item = (Activity, usize, usize)> {
    let mut end = 0;
    parts.chunk_by(|a, b| a == b).map(move |stretch| {
        end += stretch.len();
        (stretch[0], end - stretch.len(), stretch.len())
    })
}

pub fn quota(report: &Report, clock: &WallClock) -> Markup {
    let mut windows = BTreeMap::<String, Vec<&QuotaPoint>>::new();
    for point in &report.quota_log {
        windows
            .entry(words::window(&point.share))
            .or_default()
            .push(point);
    }
    let classes = ["series-0", "series-1", "series-2"].iter().cycle();
    let series: Vec<_> = windows.iter().zip(classes).take(MAX_SERIES).collect();
    html! {
        @if !series.is_empty() {
            h2 { "Quota used, from 0 to 100%" }
            div.card {
                svg.chart role="img" aria-label="Quota over time" preserveAspectRatio="none" viewBox={ "0 0 " (WIDTH) " 100" } {
                    @for height in [0, 50, 100] { line x2="100%" y1=(height) y2=(height) {} }
                    @for ((_, points), class) in &series { path.(class) d=(steps(report, points)) {} }
                }
                (axis(report, clock))
                p.legend.faint {
                    @for ((window, points), class) in &series {
                        @let highest = points.iter().map(|point| point.share.used_percent).fold(0.0, f64::max);
                        (legend(class, &format!("{window} window, at most {highest:.0}%")))
                    }
                }
            }
        }
    }
}

/// An SVG path that keeps each figure until the next one.
fn steps(report: &Report, points: &[&QuotaPoint]) -> String {
    let start = report.status.started_at;
    let whole = Period::between(start, report.status.updated_at)
        .as_millis()
        .max(1);
    let mut heights = BTreeMap::new();
    for point in points {
        let x = Period::between(start, point.at).as_millis().min(whole) * WIDTH / whole;
        heights.insert(x, 100.0 - point.share.used_percent.clamp(0.0, 100.0));
    }
    let mut path = String::new();
    for (x, y) in heights {
        path += &if path.is_empty() {
            format!("M{x} {y:.0}")
        } else {
            format!("H{x}V{y:.0}")
        };
    }
    format!("{path}H{WIDTH}")
}

fn axis(report: &Report, clock: &WallClock) -> Markup {
    html! {
        div.axis.faint {
            span { (clock.time(report.status.started_at)) }
            span { (clock.time(report.status.updated_at)) }
        }
    }
}

fn legend(class: &str, text: &str) -> Markup {
    html! { span { span.(class) { "■" } " " (text) } " " }
}
