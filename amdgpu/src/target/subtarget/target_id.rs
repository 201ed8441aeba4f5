//! Target ids, such as `gfx90a:sramecc+:xnack-`. They name a chip, and the settings of the device
//! that code relies on. A runtime loads the code only where those hold.

use super::{Feature, Subtarget, SubtargetError};

/// Something that is on or off for a whole device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Setting {
    /// Error correction, under which a load of half a register may clear the other half.
    SramEcc,
    /// The replay of memory instructions after a page fault.
    Xnack,
}

impl Setting {
    /// In the order in which a target id lists them.
    pub(crate) const ALL: [Setting; 2] = [Setting::SramEcc, Setting::Xnack];

    pub(crate) fn name(self) -> &'static str {
        ["sramecc", "xnack"][self as usize]
    }

    /// What the chips that can have it on have.
    pub(crate) fn support(self) -> Feature {
        [Feature::SramEcc, Feature::XnackSupport][self as usize]
    }
}

impl Subtarget {
    /// Whether code needs a setting on or off, if it minds.
    pub(crate) fn setting(&self, setting: Setting) -> Option<bool> {
        self.settings[setting as usize]
    }

    /// The same for code that relies on a setting. A chip that lacks it is left as it is.
    pub(crate) fn with_setting(mut self, setting: Setting, is_on: bool) -> Subtarget {
        if !self.has(setting.support()) {
            return self;
        }
        self.settings[setting as usize] = Some(is_on);
        match setting {
            Setting::SramEcc => self.with(Feature::D16Loads, !is_on),
            Setting::Xnack => self.with(Feature::Xnack, is_on),
        }
    }

    /// Applies a part such as `xnack-`.
    pub(super) fn with_part_of_id(self, part: &str) -> Result<Subtarget, SubtargetError> {
        let is_named = |setting: &Setting| part.strip_suffix(['+', '-']) == Some(setting.name());
        match Setting::ALL.into_iter().find(is_named) {
            Some(setting) if self.has(setting.support()) && self.setting(setting).is_none() => {
                Ok(self.with_setting(setting, part.ends_with('+')))
            }
            _ => Err(SubtargetError::UnknownSetting(part.to_owned(), self.name)),
        }
    }

    /// The chip's name with the settings that code relies on.
    pub(crate) fn target_id(&self) -> String {
        let part = |setting: Setting| {
            let sign = if self.setting(setting)? { '+' } else { '-' };
            Some(format!(":{}{sign}", setting.name()))
        };
        Setting::ALL.into_iter().filter_map(part).fold(self.name.to_owned(), |id, part| id + &part)
    }
}
