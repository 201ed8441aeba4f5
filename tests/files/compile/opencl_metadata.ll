; The runtime learns which arguments are images and samplers, and what the source said.
; has: \.language: OpenCL C\s+\.language_version: \[2, 0\]\s+\.workgroup_size_hint: \[8, 4, 1\]
; has: \.vec_type_hint: !str "uint4"\s+\.max_num_workgroups_x: 7\s+\.kind: init
; has: global_buffer[^\n]*\.name: !str "out"[^\n]*\.is_restrict: true
; has: value_kind: image[^\n]*\.access: read_only.*value_kind: sampler
; launch: {"kernel": "k", "grid": [1, 1, 1], "workgroup": [1, 1, 1], "args": [{"kind": "buffer", "type": "u32", "data": [0]}, {"kind": "buffer", "type": "u32", "data": [4]}, {"kind": "value", "type": "u64", "data": [0]}], "expect": [[4], [4], null]}
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(4) %image, ptr addrspace(4) %sampler) "device-init" "amdgpu-max-num-workgroups"="7,4294967295,4294967295" !kernel_arg_name !1 !kernel_arg_type !2 !kernel_arg_base_type !2 !kernel_arg_type_qual !3 !kernel_arg_access_qual !4 !work_group_size_hint !5 !vec_type_hint !6 {
  %x = load i32, ptr addrspace(4) %image
  store i32 %x, ptr addrspace(1) %out
  ret void
}
!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
!1 = !{!"out", !"image", !"sampler"}
!2 = !{!"struct {a, b}*", !"image2d_t", !"sampler_t"}
!3 = !{!"restrict", !"", !""}
!4 = !{!"none", !"read_only", !"none"}
!5 = !{i32 8, i32 4, i32 1}
!6 = !{<4 x i32> poison, i32 0}
