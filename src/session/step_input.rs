//! The JSON that `step` reads: saved states, and lines of input.

use anyhow::{Context, Result, bail};
use serde_json::{Map, Value};

use crate::agent::signal::Signal;
use crate::machine::{Event, State};
use crate::time::Timestamp;

#[derive(Debug)]
pub struct StepLine {
    pub state: Option<State>,
    pub at: Option<Timestamp>,
    pub request: StepRequest,
}

#[derive(Debug)]
pub enum StepRequest {
    Event(Event),
    /// Settings to change.
    Set(Map<String, Value>),
}

fn object(value: Value) -> Result<Map<String, Value>> {
    match value {
        Value::Object(fields) => Ok(fields),
        _ => bail!("expected a JSON object, such as the output of `codeman detect --json`"),
    }
}

fn take_time(fields: &mut Map<String, Value>) -> Result<Option<Timestamp>> {
    let at = fields.remove("at").map(serde_json::from_value).transpose();
    Ok(at
        .context("`at` must be a time in RFC 3339, like 2026-01-15T08:00:00Z")?
        .flatten())
}

impl std::str::FromStr for StepLine {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let json =
            serde_json::from_str(text).context("broken JSON; expected one object on each line")?;
        let mut fields = object(json)?;
        let (mut state, mut at) = (None, take_time(&mut fields)?);
        // In a verdict, `state` is a string.
        if fields.contains_key("event") || fields.get("state").is_some_and(Value::is_object) {
            state = fields
                .remove("state")
                .filter(|value| !value.is_null())
                .map(State::from_json)
                .transpose()?;
            let event = fields
                .remove("event")
                .filter(|value| !value.is_null())
                .map(object)
                .transpose()?;
            // A line of `step`'s own output can be fed back with an event added.
            if let Some(key) = fields
                .keys()
                .find(|key| !["actions", "events", "wake_at"].contains(&key.as_str()))
            {
                bail!("unknown key {key:?} beside `state` and `event`");
            }
            fields = event.unwrap_or_default();
            at = take_time(&mut fields)?.or(at);
        }
        Ok(Self {
            state,
            at,
            request: request(fields)?,
        })
    }
}

fn request(mut fields: Map<String, Value>) -> Result<StepRequest> {
    if fields.contains_key("hook_event_name") {
        let hook = Signal::from_payload(&fields.into());
        return Ok(StepRequest::Event(
            hook.map_or(Event::Tick {}, |hook| Event::Hook { hook }),
        ));
    }
    if fields.get("type").is_some_and(|value| value == "set") {
        let settings = if fields.len() == 2 {
            fields.remove("settings")
        } else {
            None
        };
        return Ok(StepRequest::Set(object(
            settings.context("a `set` event has one more key, `settings`")?,
        )?));
    }
    if !fields.contains_key("type") {
        let implied = if fields.is_empty() { "tick" } else { "screen" };
        fields.insert("type".into(), implied.into());
    }
    Ok(StepRequest::Event(
        serde_json::from_value(fields.into()).context("not an event")?,
    ))
}
