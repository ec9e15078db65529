inductive Poly where
  | num (n : Int) | var (index : Nat) | add (a b : Poly) | sub (a b : Poly) | mul (a b : Poly)

inductive Formula where
  | le (a b : Poly) | eq (a b : Poly) | not (p : Formula) | and (p q : Formula) | or (p q : Formula)

def Poly.value {R : Type} [IntCast R] [Add R] [Sub R] [Mul R] (point : Nat → R) : Poly → R
  | num n => n
  | var index => point index
  | add a b => a.value point + b.value point
  | sub a b => a.value point - b.value point
  | mul a b => a.value point * b.value point

def Formula.holds {R : Type} [IntCast R] [Add R] [Sub R] [Mul R] [LE R] (point : Nat → R) : Formula → Prop
  | le a b => a.value point ≤ b.value point
  | eq a b => a.value point = b.value point
  | not p => ¬ p.holds point
  | and p q => p.holds point ∧ q.holds point
  | or p q => p.holds point ∨ q.holds point

section
open Lean.Grind Std
attribute [local instance] Ring.intCast
variable {R : Type} [CommRing R] [LE R] [LT R] [LawfulOrderLT R] [IsLinearOrder R] [OrderedRing R]

theorem cast_le (a b : Int) : (a : R) ≤ (b : R) ↔ a ≤ b := by
  refine ⟨OrderedRing.le_of_intCast_le_intCast a b, fun ordered => ?_⟩
  have gap := OrderedRing.nonneg_intCast_of_nonneg (R := R) (b - a) (by omega)
  rwa [Ring.intCast_sub, OrderedAdd.sub_nonneg_iff] at gap

theorem cast_eq (a b : Int) : (a : R) = (b : R) ↔ a = b := by
  refine ⟨fun same => ?_, congrArg _⟩
  exact Int.le_antisymm ((cast_le a b).mp (le_of_eq same)) ((cast_le b a).mp (le_of_eq same.symm))

omit [LE R] [LT R] [LawfulOrderLT R] [IsLinearOrder R] [OrderedRing R] in
theorem cast_value (point : Nat → Int) (a : Poly) :
    a.value (fun index => (point index : R)) = ((a.value point : Int) : R) := by
  induction a <;> simp only [Poly.value, Ring.intCast_add, Ring.intCast_sub, Ring.intCast_mul, *] <;> rfl

theorem cast_holds (point : Nat → Int) (p : Formula) : p.holds (fun index => (point index : R)) ↔ p.holds point := by
  induction p <;> simp only [Formula.holds, cast_value, cast_le, cast_eq, *]

end

/-- That a formula holds throughout some ordered commutative ring. nlsat vouches for it of the reals. -/
def Formula.HoldsInARing (p : Formula) : Prop :=
  ∃ (R : Type) (_ : Lean.Grind.CommRing R) (_ : LE R) (_ : LT R) (_ : Std.LawfulOrderLT R) (_ : Std.IsLinearOrder R)
    (_ : Lean.Grind.OrderedRing R), letI := Lean.Grind.Ring.intCast (α := R); ∀ point : Nat → R, p.holds point

/-- What holds throughout any ordered commutative ring holds of the integers. -/
theorem transfer {p : Formula} (everywhere : p.HoldsInARing) (point : List Int) : p.holds (point.getD · 0) := by
  obtain ⟨R, _, _, _, _, _, _, holds⟩ := everywhere
  exact (cast_holds (R := R) _ p).mp (holds _)
