; A test for overflow becomes a constant, one comparison or saturation.
; run: opt --check
; output:
;   define i1 @small_sum(i8 %x, i8 %y) {
;     ret i1 false
;   }
;
;   define i1 @large_sum(i8 %x, i8 %y) {
;     ret i1 true
;   }
;
;   define i1 @small_signed_sum(i8 %x, i8 %y) {
;     ret i1 false
;   }
;
;   define i1 @large_less_small(i8 %x, i8 %y) {
;     ret i1 false
;   }
;
;   define i1 @small_less_large(i8 %x, i8 %y) {
;     ret i1 true
;   }
;
;   define i1 @itself(i8 %x) {
;     ret i1 false
;   }
;
;   define i1 @small_difference(i8 %x, i8 %y) {
;     ret i1 false
;   }
;
;   define i1 @small_product(i8 %x, i8 %y) {
;     ret i1 false
;   }
;
;   define i1 @times_one(i8 %x) {
;     ret i1 false
;   }
;
;   define i1 @borrow(i8 %x, i8 %y) {
;     %wraps = icmp ult i8 %x, %y
;     ret i1 %wraps
;   }
;
;   define i1 @carry(i8 %x) {
;     %wraps = icmp ugt i8 %x, -11
;     ret i1 %wraps
;   }
;
;   define i1 @add_negative(i8 %x) {
;     %wraps = icmp slt i8 %x, -118
;     ret i1 %wraps
;   }
;
;   define i1 @add_positive(i8 %x) {
;     %wraps = icmp sgt i8 %x, 117
;     ret i1 %wraps
;   }
;
;   define i1 @take_negative(i8 %x) {
;     %wraps = icmp sgt i8 %x, 117
;     ret i1 %wraps
;   }
;
;   define i1 @take_positive(i8 %x) {
;     %wraps = icmp slt i8 %x, -118
;     ret i1 %wraps
;   }
;
;   define i1 @negation(i8 %x) {
;     %wraps = icmp eq i8 %x, -128
;     ret i1 %wraps
;   }
;
;   define i1 @product(i8 %x) {
;     %wraps = icmp ugt i8 %x, 25
;     ret i1 %wraps
;   }
;
;   define i8 @unsigned_sum(i8 %x, i8 %y) {
;     %r = call i8 @llvm.uadd.sat.i8(i8 %x, i8 %y)
;     ret i8 %r
;   }
;
;   define i8 @unsigned_difference(i8 %x, i8 %y) {
;     %r = call i8 @llvm.usub.sat.i8(i8 %x, i8 %y)
;     ret i8 %r
;   }
;
;   define i8 @signed_sum(i8 %x, i8 %y) {
;     %r = call i8 @llvm.sadd.sat.i8(i8 %x, i8 %y)
;     ret i8 %r
;   }
;
;   define i8 @signed_difference(i8 %x, i8 %y) {
;     %r = call i8 @llvm.ssub.sat.i8(i8 %x, i8 %y)
;     ret i8 %r
;   }
;
;   define i1 @factor_is_not_zero(i8 noundef %x, i8 %y) {
;     %pair = call { i8, i1 } @llvm.umul.with.overflow.i8(i8 %x, i8 %y)
;     %wraps = extractvalue { i8, i1 } %pair, 1
;     ret i1 %wraps
;   }
;
;   declare i8 @llvm.uadd.sat.i8(i8, i8)
;
;   declare i8 @llvm.usub.sat.i8(i8, i8)
;
;   declare i8 @llvm.sadd.sat.i8(i8, i8)
;
;   declare i8 @llvm.ssub.sat.i8(i8, i8)
;
;   declare { i8, i1 } @llvm.umul.with.overflow.i8(i8, i8)
define i1 @small_sum(i8 %x, i8 %y) {
  %a = lshr i8 %x, 4
  %b = lshr i8 %y, 4
  %pair = call { i8, i1 } @llvm.uadd.with.overflow.i8(i8 %a, i8 %b)
  %wraps = extractvalue { i8, i1 } %pair, 1
  ret i1 %wraps
}

define i1 @large_sum(i8 %x, i8 %y) {
  %a = or i8 %x, -128
  %b = or i8 %y, -128
  %pair = call { i8, i1 } @llvm.uadd.with.overflow.i8(i8 %a, i8 %b)
  %wraps = extractvalue { i8, i1 } %pair, 1
  ret i1 %wraps
}

define i1 @small_signed_sum(i8 %x, i8 %y) {
  %a = lshr i8 %x, 4
  %b = lshr i8 %y, 4
  %pair = call { i8, i1 } @llvm.sadd.with.overflow.i8(i8 %a, i8 %b)
  %wraps = extractvalue { i8, i1 } %pair, 1
  ret i1 %wraps
}

define i1 @large_less_small(i8 %x, i8 %y) {
  %a = or i8 %x, -128
  %b = lshr i8 %y, 1
  %pair = call { i8, i1 } @llvm.usub.with.overflow.i8(i8 %a, i8 %b)
  %wraps = extractvalue { i8, i1 } %pair, 1
  ret i1 %wraps
}

define i1 @small_less_large(i8 %x, i8 %y) {
  %a = or i8 %x, -128
  %b = lshr i8 %y, 1
  %pair = call { i8, i1 } @llvm.usub.with.overflow.i8(i8 %b, i8 %a)
  %wraps = extractvalue { i8, i1 } %pair, 1
  ret i1 %wraps
}

define i1 @itself(i8 %x) {
  %pair = call { i8, i1 } @llvm.ssub.with.overflow.i8(i8 %x, i8 %x)
  %wraps = extractvalue { i8, i1 } %pair, 1
  ret i1 %wraps
}

define i1 @small_difference(i8 %x, i8 %y) {
  %a = lshr i8 %x, 4
  %b = lshr i8 %y, 4
  %pair = call { i8, i1 } @llvm.ssub.with.overflow.i8(i8 %a, i8 %b)
  %wraps = extractvalue { i8, i1 } %pair, 1
  ret i1 %wraps
}

define i1 @small_product(i8 %x, i8 %y) {
  %a = lshr i8 %x, 4
  %b = lshr i8 %y, 4
  %pair = call { i8, i1 } @llvm.umul.with.overflow.i8(i8 %a, i8 %b)
  %wraps = extractvalue { i8, i1 } %pair, 1
  ret i1 %wraps
}

define i1 @times_one(i8 %x) {
  %pair = call { i8, i1 } @llvm.smul.with.overflow.i8(i8 %x, i8 1)
  %wraps = extractvalue { i8, i1 } %pair, 1
  ret i1 %wraps
}

define i1 @borrow(i8 %x, i8 %y) {
  %pair = call { i8, i1 } @llvm.usub.with.overflow.i8(i8 %x, i8 %y)
  %wraps = extractvalue { i8, i1 } %pair, 1
  ret i1 %wraps
}

define i1 @carry(i8 %x) {
  %pair = call { i8, i1 } @llvm.uadd.with.overflow.i8(i8 %x, i8 10)
  %wraps = extractvalue { i8, i1 } %pair, 1
  ret i1 %wraps
}

define i1 @add_negative(i8 %x) {
  %pair = call { i8, i1 } @llvm.sadd.with.overflow.i8(i8 %x, i8 -10)
  %wraps = extractvalue { i8, i1 } %pair, 1
  ret i1 %wraps
}

define i1 @add_positive(i8 %x) {
  %pair = call { i8, i1 } @llvm.sadd.with.overflow.i8(i8 10, i8 %x)
  %wraps = extractvalue { i8, i1 } %pair, 1
  ret i1 %wraps
}

define i1 @take_negative(i8 %x) {
  %pair = call { i8, i1 } @llvm.ssub.with.overflow.i8(i8 %x, i8 -10)
  %wraps = extractvalue { i8, i1 } %pair, 1
  ret i1 %wraps
}

define i1 @take_positive(i8 %x) {
  %pair = call { i8, i1 } @llvm.ssub.with.overflow.i8(i8 %x, i8 10)
  %wraps = extractvalue { i8, i1 } %pair, 1
  ret i1 %wraps
}

define i1 @negation(i8 %x) {
  %pair = call { i8, i1 } @llvm.ssub.with.overflow.i8(i8 0, i8 %x)
  %wraps = extractvalue { i8, i1 } %pair, 1
  ret i1 %wraps
}

define i1 @product(i8 %x) {
  %pair = call { i8, i1 } @llvm.umul.with.overflow.i8(i8 %x, i8 10)
  %wraps = extractvalue { i8, i1 } %pair, 1
  ret i1 %wraps
}

define i8 @unsigned_sum(i8 %x, i8 %y) {
  %pair = call { i8, i1 } @llvm.uadd.with.overflow.i8(i8 %x, i8 %y)
  %v = extractvalue { i8, i1 } %pair, 0
  %wraps = extractvalue { i8, i1 } %pair, 1
  %r = select i1 %wraps, i8 -1, i8 %v
  ret i8 %r
}

define i8 @unsigned_difference(i8 %x, i8 %y) {
  %pair = call { i8, i1 } @llvm.usub.with.overflow.i8(i8 %x, i8 %y)
  %v = extractvalue { i8, i1 } %pair, 0
  %wraps = extractvalue { i8, i1 } %pair, 1
  %r = select i1 %wraps, i8 0, i8 %v
  ret i8 %r
}

define i8 @signed_sum(i8 %x, i8 %y) {
  %pair = call { i8, i1 } @llvm.sadd.with.overflow.i8(i8 %x, i8 %y)
  %v = extractvalue { i8, i1 } %pair, 0
  %wraps = extractvalue { i8, i1 } %pair, 1
  %low = icmp slt i8 %v, 0
  %limit = select i1 %low, i8 127, i8 -128
  %r = select i1 %wraps, i8 %limit, i8 %v
  ret i8 %r
}

define i8 @signed_difference(i8 %x, i8 %y) {
  %pair = call { i8, i1 } @llvm.ssub.with.overflow.i8(i8 %x, i8 %y)
  %v = extractvalue { i8, i1 } %pair, 0
  %wraps = extractvalue { i8, i1 } %pair, 1
  %low = icmp slt i8 %x, 0
  %limit = select i1 %low, i8 -128, i8 127
  %r = select i1 %wraps, i8 %limit, i8 %v
  ret i8 %r
}

define i1 @factor_is_not_zero(i8 noundef %x, i8 %y) {
  %pair = call { i8, i1 } @llvm.umul.with.overflow.i8(i8 %x, i8 %y)
  %wraps = extractvalue { i8, i1 } %pair, 1
  %some = icmp ne i8 %x, 0
  %r = and i1 %some, %wraps
  ret i1 %r
}
