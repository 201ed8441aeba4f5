; Constant steps of an address are merged, in bytes if their sum would wrap. The result is inbounds
; only if both were.
; run: opt --check
; output:
;   define ptr @both(ptr %p) {
;     %r = getelementptr inbounds i32, ptr %p, i8 102
;     ret ptr %r
;   }
;
;   define ptr @second(ptr %p) {
;     %r = getelementptr i32, ptr %p, i8 102
;     ret ptr %r
;   }
;
;   define ptr @wraps(ptr %p) {
;     %r = getelementptr inbounds i8, ptr %p, i64 800
;     ret ptr %r
;   }
define ptr @both(ptr %p) {
  %q = getelementptr inbounds i32, ptr %p, i8 100
  %r = getelementptr inbounds i32, ptr %q, i8 2
  ret ptr %r
}

define ptr @second(ptr %p) {
  %q = getelementptr i32, ptr %p, i8 100
  %r = getelementptr inbounds i32, ptr %q, i8 2
  ret ptr %r
}

define ptr @wraps(ptr %p) {
  %q = getelementptr inbounds i32, ptr %p, i8 100
  %r = getelementptr inbounds i32, ptr %q, i8 100
  ret ptr %r
}
