//! What the output tells the runtime about a function.

use pretty_assertions::assert_eq;

use crate::chips::{compile, vector_code};

const PAL: &str = r#"target triple = "amdgcn-amd-amdpal""#;

/// The value of a register in PAL's metadata.
fn register(assembly: &str, number: &str) -> u32 {
    let value = assembly.lines().find_map(|line| line.trim().strip_prefix(number)).unwrap();
    u32::from_str_radix(value.trim_start_matches(": ").trim_start_matches("0x"), 16).unwrap()
}

#[test]
fn a_pixel_shader_gets_the_inputs_that_it_uses() {
    // The expected values are llc's.
    for (result, reserved, source, enabled, placed) in [
        ("%center.y", "0", "v1", 0x2, 0x2),
        ("%y", "0", "v2", 0x201, 0x201),
        ("%w", "0", "v2", 0x801, 0x801),
        ("%y", "6", "v4", 0x202, 0x206),
        ("%y", "0x100", "v3", 0x201, 0x301),
        ("%w", "128", "v3", 0x801, 0x881),
        ("%y", "65535", "v17", 0x201, 0xffff),
    ] {
        let shader = format!(
            r#"{PAL}
            define amdgpu_ps float @f(i32 inreg %s, <2 x float> %sample, <2 x float> %center,
                <2 x float> %centroid, <3 x float> %pull, <2 x float> %l0, <2 x float> %l1, <2 x float> %l2,
                float %stipple, float %x, float %y, float %z, float %w) "InitialPSInputAddr"="{reserved}" {{
              %center.y = extractelement <2 x float> %center, i32 1
              ret float {result}
            }}"#
        );
        let assembly = compile(&shader, "gfx900");
        assert_eq!(vector_code(&assembly), [format!("v_mov_b32_e32 v0, {source}")]);
        assert_eq!(["0xa1b3", "0xa1b4"].map(|it| register(&assembly, it)), [enabled, placed]);
    }
}

#[test]
fn the_clamp_mode_reaches_the_descriptor() {
    for (text, bit) in [("true", 1), ("false", 0)] {
        let function = format!(r#"void @f() "amdgpu-dx10-clamp"="{text}" {{ ret void }}"#);
        let kernel = compile(&format!("define amdgpu_kernel {function}"), "gfx900");
        assert!(kernel.contains(&format!(".amdhsa_dx10_clamp {bit}")), "{kernel}");
        let shader = compile(&format!("{PAL}\ndefine amdgpu_ps {function}"), "gfx900");
        assert_eq!(register(&shader, "0x2c0a") >> 21 & 1, bit);
    }
}
