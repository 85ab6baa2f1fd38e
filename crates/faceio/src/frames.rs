//! One scale for all the frames of a video.

use crate::ImageSet;
use crate::decode::Units;
use crate::range::Range;

/// Brings frames in these `units` to between 0 and 1, and returns the whole number that 1 stands
/// for. Numbers that a 16-bit file cannot hold are spread over its range.
pub(crate) fn bring_to_one_scale(frames: &mut ImageSet, units: &[Units]) -> u16 {
    let ranges = units.iter().filter_map(|units| match units {
        Units::Numbers(range) => Some(*range),
        _ => None,
    });
    let numbers = ranges.reduce(Range::with).unwrap_or(Range::up_to(1.0));
    let own_white = numbers.white.ceil();
    let are_counts = numbers.black == 0.0 && (255.0..=65535.0).contains(&own_white);
    let mut white = 255;
    for (greys, units) in frames.images_mut().zip(units) {
        let (range, own) = match *units {
            Units::Shares(own) => (None, own),
            Units::Counts(_) => (Some(Range::up_to(u16::MAX.into())), u16::MAX),
            Units::Numbers(_) if are_counts => (Some(Range::up_to(own_white)), own_white as u16),
            Units::Numbers(_) => (Some(numbers), u16::MAX),
        };
        range.into_iter().for_each(|range| range.normalise(greys));
        white = white.max(own);
    }
    white
}
