//! Vorbis.

mod codebooks;
mod setup;

use symphonia::core::codecs::audio::AudioDecoder;
use symphonia::core::codecs::audio::well_known::CODEC_ID_VORBIS;
use symphonia_codec_vorbis::VorbisDecoder;

use super::ogg::{Headers, Ogg};
use super::packets::{Codec, Tile};
use super::symphonia::{decode, decoder};
use crate::Result;
use crate::audio::input::Fields;
use crate::audio::tags::Tags;
use crate::audio::{AudioInfo, fault};

struct Vorbis {
    decoder: VorbisDecoder,
    channels: usize,
    long_block: i64,
    /// The tile of each value of the six bits that hold a packet's mode, once one such packet has been seen.
    tiles: [Option<Tile>; 64],
}

pub(super) fn read_headers(identity: &[u8], ogg: &mut Ogg, tags: &mut Tags) -> Result<Headers> {
    let read = |fields: &mut Fields<'_>| Some((fields.skip(11)?.byte()?, fields.le32()?, fields.skip(12)?.byte()?));
    let (channels, rate, block_sizes) = read(&mut Fields(identity)).ok_or_else(fault::truncated)?;
    let info = AudioInfo::new("Ogg Vorbis", rate, channels.into(), 0);
    if channels > 8 {
        return Err(fault::refused(format_args!("Vorbis with {channels} channels")));
    }
    tags.add_comments(ogg.header()?.strip_prefix(b"\x03vorbis").unwrap_or_default());
    let mut setup = ogg.header()?;
    setup::mend(&mut setup, channels, [1 << (block_sizes & 15), 1 << (block_sizes >> 4)])?;
    let decoder = decoder(VorbisDecoder::try_new, CODEC_ID_VORBIS, &[identity, &setup].concat())?;
    let codec = Vorbis { decoder, channels: channels.into(), long_block: 1 << (block_sizes >> 4), tiles: [None; 64] };
    Ok(Headers { info, codec: Box::new(codec), pre_skip: 0 })
}

impl Codec for Vorbis {
    /// A packet covers half its block, and decoding it completes the audio up to its middle.
    fn tile(&mut self, packet: &[u8]) -> Result<Tile> {
        let mode = usize::from(packet[0] >> 1 & 63);
        if let Some(tile) = self.tiles[mode] {
            return Ok(tile);
        }
        // The table of modes is private to the decoder, but its first output after a reset is half a block long.
        let mut block = Vec::new();
        self.reset()?;
        self.decode(packet, &mut block)?;
        let frames = (block.len() / self.channels) as i64;
        Ok(*self.tiles[mode].insert(Tile { frames, lag: frames / 2 }))
    }

    fn reset(&mut self) -> Result<()> {
        self.decoder.reset();
        Ok(())
    }

    fn decode(&mut self, packet: &[u8], block: &mut Vec<f32>) -> Result<()> {
        decode(&mut self.decoder, packet, block)
    }

    fn pre_roll(&self) -> i64 {
        self.long_block.max(2048)
    }
}
