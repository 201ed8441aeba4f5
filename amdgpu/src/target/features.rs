//! LLVM's names for target features, as `--mattr` and `"target-features"` give them.
//!
//! Each is honoured, ignored because our code is right either way, or refused.
//! `docs/attributes.md` gives the reasons.

use eggfold_engine::ir::Function;

use crate::target::abi::Os;
use crate::target::subtarget::Feature::{self, *};
use crate::target::subtarget::{FeatureSet, Generation, Setting, Subtarget, SubtargetError};

/// What a name with `+` or `-` before it does.
#[derive(Clone, Copy)]
enum Meaning {
    /// Chooses this wave size, or with `-` the other one.
    Wave(u8),
    /// Turns a feature on or off.
    Switch(Feature),
    /// Says that the device has a setting on or off.
    Device(Setting),
    /// Names a feature that our code relies on where the chip has it, so `-` is refused there.
    Relied(Feature),
    /// Names instructions that chips have from this generation on, so `-` is refused there.
    Since(Generation),
    /// Names something that every chip has and our code relies on, so `-` is refused.
    Basic,
    /// Names a way in which a chip differs from others, so `+` is refused on the others.
    Quirk(Feature),
    /// Asks for what we cannot do, so `+` is refused.
    Lacking,
    Ignored,
}

use Meaning::*;

const NAMES: &[(Meaning, &[&str])] = &[
    (Wave(32), &["wavefrontsize32"]),
    (Wave(64), &["wavefrontsize64"]),
    (Switch(CuMode), &["cumode"]),
    (Switch(TrapHandler), &["trap-handler"]),
    (Switch(UnalignedAccessMode), &["unaligned-access-mode"]),
    (Switch(FlatScratchCalls), &["enable-flat-scratch"]),
    (Since(Generation::Gfx9), &["gfx8-insts", "gfx9-insts"]),
    (Since(Generation::Gfx10), &["gfx10-insts", "gfx10-3-insts"]),
    (Since(Generation::Gfx11), &["gfx11-insts"]),
    (Since(Generation::Gfx12), &["gfx12-insts"]),
    (Device(Setting::Xnack), &["xnack"]),
    (Device(Setting::SramEcc), &["sramecc", "sram-ecc"]),
    (Relied(Accumulators), &["gfx90a-insts", "mai-insts"]),
    (Relied(ScopeBits), &["gfx940-insts"]),
    (Relied(Cdna4Mfma), &["gfx950-insts"]),
    (Relied(PackedF32), &["packed-fp32-ops"]),
    (Relied(ScalarFloat), &["salu-float"]),
    (Relied(KernargPreload), &["kernarg-preload"]),
    (Relied(Alu16), &["16-bit-insts"]),
    (Relied(AddNoCarry), &["add-no-carry-insts"]),
    (Relied(ApertureRegisters), &["aperture-regs"]),
    (Relied(BackOffBarrier), &["back-off-barrier"]),
    (Relied(Dpp), &["dpp"]),
    (Relied(FlatOffsets), &["flat-inst-offsets"]),
    (Relied(FmacF32), &["dl-insts"]),
    (Relied(FmaMix), &["fma-mix-insts"]),
    (Relied(GlobalInsts), &["flat-global-insts", "flat-scratch-insts"]),
    (Relied(InlineInv2Pi), &["inv-2pi-inline-imm"]),
    (Relied(MadMacF32), &["mad-mac-f32-insts"]),
    (Relied(MadMix), &["mad-mix-insts"]),
    (Relied(PackedMath), &["vop3p"]),
    (Relied(Sdwa), &["sdwa", "sdwa-scalar", "sdwa-sdst"]),
    (Relied(StoreCounter), &["vscnt"]),
    (Relied(True16), &["true16"]),
    (Relied(UnalignedAccessMode), &["unaligned-buffer-access", "unaligned-ds-access"]),
    (Relied(Vop3Literal), &["vop3-literal"]),
    (Basic, &["ci-insts", "flat-address-space", "fmaf", "fp64", "gfx7-gfx8-gfx9-insts"]),
    (Quirk(AlignedVgprTuples), &["vgpr-align2"]),
    (Quirk(ArchitectedFlatScratch), &["architected-flat-scratch"]),
    (Quirk(MadForwardingBug), &["mad-intra-fwd-bug"]),
    (Quirk(PackedWorkitemIds), &["packed-tid"]),
    (Quirk(TransUseHazard), &["valu-trans-use-hazard"]),
    (Quirk(TrapMayBeIgnored), &["priv-enabled-trap2-nop-bug"]),
    (Quirk(UserSgprInitBug), &["user-sgpr-init16-bug"]),
    (Quirk(ArchitectedSgprs), &["architected-sgprs"]),
    (Lacking, &["globally-addressable-scratch", "precise-memory"]),
    (Lacking, &["required-export-priority", "wavefrontsize16"]),
    // These describe the chip, or allow what our descriptors do not ask for.
    (Ignored, &["xnack-support", "sramecc-support", "tgsplit"]),
    // These steer LLVM's own passes.
    (Ignored, &["promote-alloca", "load-store-opt", "enable-ds128", "flat-for-global"]),
    (Ignored, &["si-scheduler", "unsafe-ds-offset-folding", "real-true16", "dumpcode"]),
    (Ignored, &["auto-waitcnt-before-barrier", "fast-fmaf", "vopd"]),
    (Ignored, &["unaligned-scratch-access", "max-private-element-size-4"]),
    (Ignored, &["max-private-element-size-8", "max-private-element-size-16"]),
    // Clang lists these for what the chip can do.
    (Ignored, &["gws", "s-memrealtime", "dpp8"]),
];

/// Families of names that [`NAMES`] does not list in full.
fn by_family(name: &str) -> Option<Meaning> {
    match name.rsplit('-').next()? {
        "insts" | "inst" => Some(Ignored),
        "bug" | "hazard" => Some(Lacking),
        _ => name.starts_with("atomic-").then_some(Ignored),
    }
}

/// One entry of a list.
struct Entry<'a> {
    written: &'a str,
    is_on: bool,
    meaning: Option<Meaning>,
}

fn entries(list: &str) -> impl Iterator<Item = Entry<'_>> {
    list.split(',').map(str::trim).filter(|text| !text.is_empty()).map(|written| {
        let meaning = written.strip_prefix(['+', '-']).and_then(|name| {
            let row = NAMES.iter().find(|(_, names)| names.contains(&name));
            row.map(|row| row.0).or_else(|| by_family(name))
        });
        Entry { written, is_on: written.starts_with('+'), meaning }
    })
}

/// The choices that were made by [`Subtarget::with_attributes`], which outweigh a function's own.
///
/// It takes no part in comparisons: a default that is spelled out is still the default.
#[derive(Clone, Copy, Debug, Default, Eq)]
pub(crate) struct Chosen {
    wave_size: bool,
    /// By [`Setting`].
    settings: [bool; 2],
    features: FeatureSet,
}

impl PartialEq for Chosen {
    fn eq(&self, _: &Chosen) -> bool {
        true
    }
}

impl std::hash::Hash for Chosen {
    fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
}

impl Subtarget {
    /// Applies a comma-separated list of LLVM's target features, such as `+wavefrontsize64,+cumode`.
    /// What it says outweighs the `"target-features"` of the functions that are compiled.
    pub fn with_attributes(self, attributes: &str) -> Result<Subtarget, SubtargetError> {
        entries(attributes).try_fold(self, |subtarget, entry| match entry.meaning {
            Some(_) => subtarget.apply(&entry, Chosen::default()),
            None => Err(SubtargetError::UnknownAttribute(entry.written.to_owned())),
        })
    }

    /// The subtarget with a function's own features. As in llc, an unknown name has no effect.
    pub(crate) fn for_function(self, function: &Function) -> Result<Subtarget, SubtargetError> {
        let list = function.attributes.string("target-features").unwrap_or_default();
        let settings = Setting::ALL.map(|setting| self.setting(setting).is_some());
        let settled = Chosen { settings, ..self.chosen };
        entries(list).try_fold(self, |subtarget, entry| subtarget.apply(&entry, settled))
    }

    /// The subtarget under a runtime. Only HSA installs a trap handler, and only HSA is known to
    /// turn on unaligned accesses.
    pub(crate) fn under(self, os: Os) -> Subtarget {
        let is_asked_for = self.chosen.features.contains(UnalignedAccessMode);
        match os {
            Os::Hsa => self,
            Os::Pal if is_asked_for => self.with(TrapHandler, false),
            Os::Pal => self.with(TrapHandler, false).with(UnalignedAccessMode, false),
        }
    }

    /// The wave size, if it was chosen rather than left to the chip.
    pub(crate) fn chosen_wave_size(&self) -> Option<u8> {
        self.chosen.wave_size.then_some(self.wave_size)
    }

    fn apply(mut self, entry: &Entry<'_>, settled: Chosen) -> Result<Subtarget, SubtargetError> {
        let is_refused = match entry.meaning.unwrap_or(Ignored) {
            Wave(_) if settled.wave_size => false,
            Wave(size) => {
                let is_narrow = (size == 32) == entry.is_on;
                if is_narrow && !self.has(Wave32) {
                    return Err(SubtargetError::NoWave32(self.name()));
                }
                (self.wave_size, self.chosen.wave_size) = (if is_narrow { 32 } else { 64 }, true);
                false
            }
            Switch(feature) if settled.features.contains(feature) => false,
            Switch(feature) => {
                self = self.with(feature, entry.is_on);
                self.chosen.features = self.chosen.features.with(feature, true);
                false
            }
            Device(setting) if settled.settings[setting as usize] => false,
            Device(setting) => {
                self = self.with_setting(setting, entry.is_on);
                false
            }
            Relied(feature) => !entry.is_on && self.has(feature),
            Since(generation) => !entry.is_on && self.generation() >= generation,
            Basic => !entry.is_on,
            Quirk(feature) => entry.is_on != self.has(feature) && (entry.is_on || is_abi(feature)),
            Lacking => entry.is_on,
            Ignored => false,
        };
        match is_refused {
            true => Err(SubtargetError::UnsupportedAttribute(entry.written.into(), self.name())),
            false => Ok(self),
        }
    }
}

/// Whether a feature changes the state that a wave starts with, so that it cannot be turned off.
/// The other quirks are errata, and working around one that is absent does no harm.
fn is_abi(feature: Feature) -> bool {
    matches!(feature, ArchitectedFlatScratch | ArchitectedSgprs | PackedWorkitemIds)
}
