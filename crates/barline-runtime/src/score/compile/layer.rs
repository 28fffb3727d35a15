//! A segment's layers.

use barline_core::model::score::{GainCurve, Inlet, Layer, LayerId, Pick, Role, SegmentId, Strip};
use barline_core::time::{Duration, Grid};

use super::{Compiler, fade, put};
use crate::Result;
use crate::score::document::{At, FollowKeys, LayerKeys, OrFile, SegmentKeys, entries, given, items};
use crate::score::limits::{LAYERS, SEVERAL};
use crate::score::source::{Item, Span};

/// The name of the layer that a segment's own `file` makes.
const MAIN: &str = "main";

impl Compiler<'_> {
    pub(super) fn layers(&mut self, segment: &str, keys: &At<SegmentKeys>) -> Result<()> {
        let id = self.names.declare(segment);
        self.bus(keys.bus.as_ref())?;
        if let Some(path) = &keys.file {
            let (name, inlet) = self.layer_inlet([segment, MAIN], keys, None)?;
            let layer = Layer { inlet, ..Layer::new(MAIN, name, Pick::only(self.file(path)?)) };
            self.add_layer(id, layer, &path.span)?;
        }
        for (name, own) in entries(&keys.layers) {
            if name == MAIN && keys.file.is_some() {
                return Err(self.error(
                    &own.span,
                    "the segment's `file` is already a layer named `main`",
                    "rename this one",
                ));
            }
            let files = self.pick(&["segments", segment, name], own.audio(), &own.span)?;
            for fade in [&own.fade, &own.fade_in, &own.fade_out].into_iter().flatten() {
                self.measurable(&self.rulers[&id], fade.value, &fade.span)?;
            }
            let (handle, inlet) = self.layer_inlet([segment, name], keys, Some(own))?;
            let layer = Layer {
                name: name.clone(),
                id: handle,
                files,
                inlet,
                follow: own.follow.as_ref().map(|follow| self.follow(follow)).transpose()?,
                when: self.condition(&own.when)?,
                hysteresis: self.hysteresis(&own.hysteresis)?,
                at: self.grid(&own.at, Grid::BAR)?,
                fade_in: fade(&own.fade_in, &own.fade),
                fade_out: fade(&own.fade_out, &own.fade),
                curve: given(&own.curve).unwrap_or_default(),
                length: self.layer_length(id, name, own)?,
            };
            self.add_layer(id, layer, &own.span)?;
        }
        Ok(())
    }

    /// The handle of a layer's name, and its way into the mix. A segment's own `file` has no keys of its own.
    fn layer_inlet(
        &mut self,
        [segment, name]: [&str; 2],
        keys: &SegmentKeys,
        own: Option<&LayerKeys>,
    ) -> Result<(LayerId, Inlet)> {
        let id = self.names.declare(name);
        put(&mut self.model.layers, id, name.into());
        let bus = self.bus(own.and_then(|own| own.bus.as_ref()).or(keys.bus.as_ref()))?;
        let gain = self.gain(&[own.and_then(|own| own.gain.as_ref()), keys.gain.as_ref()])?;
        let mut strip = Strip { gain, ..Strip::plain(Role::Layer(id), Some(bus)) };
        if let Some(own) = own {
            (strip.effects, strip.pan) = (self.effects(&own.effects)?, self.pan(&own.pan)?);
        }
        Ok((id, self.inlet(&["segments", segment, name], strip, own.is_some_and(|own| own.pan.is_some()))))
    }

    fn add_layer(&mut self, id: SegmentId, layer: Layer, span: &Span) -> Result<()> {
        let index = self.model.segments[id].layers.len();
        self.within((index >= LAYERS).then_some(span), LAYERS, "layers in a segment")?;
        self.notes.places.insert(Item::Layer(id, index), span.clone());
        self.model.segments[id].layers.push(layer);
        Ok(())
    }

    fn layer_length(&mut self, id: SegmentId, name: &str, keys: &LayerKeys) -> Result<Option<Duration>> {
        self.not_both(&keys.bars, &keys.length, ["bars", "length"])?;
        let (length, span) = match (&keys.bars, &keys.length) {
            (Some(bars), _) => (bars.0, &bars.span),
            (None, Some(At { value: OrFile::Stated(length), span })) => (*length, span),
            (None, Some(At { value: OrFile::File, span })) => {
                let paths: Vec<_> = keys.file.iter().chain(items(&keys.files)).collect();
                (self.longest(&paths, self.rulers[&id].origin, span)?, span)
            }
            (None, None) => return Ok(None),
        };
        self.period(&self.rulers[&id], length, span, name).map(|_| Some(length))
    }

    fn follow(&self, keys: &At<FollowKeys>) -> Result<GainCurve> {
        let parameter = self.find(self.required(&keys.parameter, "parameter", &keys.span)?)?;
        let points = self.limited(items(&keys.points), SEVERAL, "points")?;
        // The curve divides by the distance between two points.
        if let Some(pair) =
            points.windows(2).find(|pair| pair[1].0 <= pair[0].0 || !(pair[1].0 - pair[0].0).is_normal())
        {
            return Err(self.error(
                &pair[1].span,
                "this point is not after the one before it",
                "list points by rising value",
            ));
        }
        let (min, max) = self.notes.ranges.get(&parameter).copied().unwrap_or((0.0, 1.0));
        let points = if points.is_empty() {
            vec![(min, 0.0), (max, 1.0)]
        } else {
            points.iter().map(|point| (point.0, point.1)).collect()
        };
        Ok(GainCurve { parameter, points })
    }
}
