; What `--mattr` says outweighs the function, and the rest of the function's features hold.
; run: compile --mattr=-cumode
; chips: gfx1100
; has: wavefront_size32 0
; lacks: workgroup_processor_mode 0
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k() "target-features"="+wavefrontsize64,+cumode" {
  ret void
}
