/-- Division that truncates, by a divisor that is not a constant. -/
def quotient (a b : Int) : Int := a.tdiv b
def remainder (a b : Int) : Int := a.tmod b

theorem division (a b : Int) (ha : 0 ≤ a) (hb : 0 < b) :
    a = b * quotient a b + remainder a b ∧ 0 ≤ remainder a b ∧ remainder a b < b ∧
    0 ≤ quotient a b ∧ quotient a b ≤ a ∧ remainder a b ≤ a ∧ (a < b → remainder a b = a) ∧
    (b ≤ a → a < 2 * b → remainder a b = a - b) := by
  unfold quotient remainder
  rw [Int.tdiv_eq_ediv_of_nonneg ha, Int.tmod_eq_emod_of_nonneg ha]
  have whole := Int.mul_ediv_add_emod a b
  have positive := Int.ediv_nonneg ha (Int.le_of_lt hb)
  have := Int.mul_nonneg (Int.le_of_lt hb) positive
  refine ⟨whole.symm, Int.emod_nonneg a (by omega), Int.emod_lt_of_pos a hb, positive, Int.ediv_le_self b ha,
    by omega, Int.emod_eq_of_lt ha, fun _ _ => ?_⟩
  rw [← Int.sub_emod_right, Int.emod_eq_of_lt] <;> omega

theorem signed_remainder (a b : Int) (hb : 0 < b) : -b < remainder a b ∧ remainder a b < b :=
  ⟨Int.lt_tmod_of_pos a hb, Int.tmod_lt_of_pos a hb⟩

grind_pattern signed_remainder => remainder a b
grind_pattern division => quotient a b
grind_pattern division => remainder a b

/-- The bit operators, on the low `w` bits of integers. A shift by `w` or more gives no defined bit. -/
def bitAnd (w : Nat) (a b : Int) : Int := (BitVec.ofInt w a &&& BitVec.ofInt w b).toNat
def bitOr (w : Nat) (a b : Int) : Int := (BitVec.ofInt w a ||| BitVec.ofInt w b).toNat
def bitXor (w : Nat) (a b : Int) : Int := (BitVec.ofInt w a ^^^ BitVec.ofInt w b).toNat
def shiftLeft (w : Nat) (a n : Int) : Int := a * 2 ^ (n % w).toNat
def shiftRight (w : Nat) (a n : Int) : Int := a / 2 ^ (n % w).toNat
def countOnes (w : Nat) (a : Int) : Int := (BitVec.ofInt w a).cpop.toNat
def trailingZeros (w : Nat) (a : Int) : Int := (BitVec.ofInt w a).ctz.toNat
