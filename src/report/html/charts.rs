//! The page's two pictures, as inline SVG: what each job did over the night, and how the quota was used.

use std::collections::BTreeMap;

use super::markup::Markup;
use crate::report::morning::{QuotaPoint, Report};
use crate::report::words::{self, WallClock};
use crate::time::Period;
use crate::verdict::name_of;

/// The width of both pictures, in their own units. It bounds their size, however long the run.
const WIDTH: u64 = 600;
const MOST_SERIES: usize = 6;

pub fn timelines(page: &mut Markup, report: &Report, clock: &WallClock) {
    let (start, end) = (report.status.started_at, report.status.updated_at);
    page.element("h2", "Timeline").tags("<div class=card>");
    for timeline in &report.job_timelines {
        if report.job_timelines.len() > 1 {
            page.element("div class=faint", format!("Job {}", timeline.job));
        }
        page.tags("<svg class=bar role=img aria-label='Activity over time' preserveAspectRatio=none viewBox='")
            .text(format!("0 0 {WIDTH} 1"))
            .tags("'>");
        let mut left = 0;
        for stretch in timeline.parts(start, end, WIDTH).chunk_by(|a, b| a == b) {
            page.tags("<rect height='1' class='")
                .text(name_of(&stretch[0]));
            page.tags("' x='").text(left.to_string());
            page.tags("' width='")
                .text(stretch.len().to_string())
                .tags("'/>");
            left += stretch.len();
        }
        page.tags("</svg>");
    }
    axis(page, report, clock);
    page.tags("<p class='legend faint'>");
    for (activity, length) in report.activities() {
        let name = name_of(&activity);
        legend(page, &name, &format!("{name} {}", words::length(length)));
    }
    page.tags("</p></div>\n");
}

pub fn quota(page: &mut Markup, report: &Report, clock: &WallClock) {
    let mut windows = BTreeMap::<String, Vec<&QuotaPoint>>::new();
    for point in &report.quota_log {
        windows
            .entry(words::window(&point.share))
            .or_default()
            .push(point);
    }
    if windows.is_empty() {
        return;
    }
    let class = |number: usize| format!("series-{}", number % 3);
    page.element("h2", "Quota used, from 0 to 100%");
    page.tags("<div class=card><svg class=chart role=img aria-label='Quota over time' preserveAspectRatio=none viewBox='")
        .text(format!("0 0 {WIDTH} 100"))
        .tags("'>");
    for height in ["0", "50", "100"] {
        page.tags("<line x2='100%' y1='")
            .tags(height)
            .tags("' y2='")
            .tags(height)
            .tags("'/>");
    }
    for (number, points) in windows.values().take(MOST_SERIES).enumerate() {
        page.tags("<path class='").text(class(number));
        page.tags("' d='").text(steps(report, points)).tags("'/>");
    }
    page.tags("</svg>");
    axis(page, report, clock);
    page.tags("<p class='legend faint'>");
    for (number, (window, points)) in windows.iter().take(MOST_SERIES).enumerate() {
        let highest = points
            .iter()
            .map(|it| it.share.used_percent)
            .fold(0.0, f64::max);
        legend(
            page,
            &class(number),
            &format!("{window} window, at most {highest:.0}%"),
        );
    }
    page.tags("</p></div>\n");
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

fn axis(page: &mut Markup, report: &Report, clock: &WallClock) {
    page.tags("<div class='axis faint'>")
        .element("span", clock.time(report.status.started_at))
        .element("span", clock.time(report.status.updated_at))
        .tags("</div>");
}

fn legend(page: &mut Markup, class: &str, text: &str) {
    page.tags("<span><span class='")
        .text(class)
        .tags("'>■</span> ")
        .text(text)
        .tags("</span> ");
}
