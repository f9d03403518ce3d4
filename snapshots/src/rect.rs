//! Where a node is drawn.

/// In pixels of its frame's viewport. A node whose place is unknown has no size.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize, ts_rs::TS)]
pub struct Rect {
    pub left: i32,
    pub top: i32,
    pub width: i32,
    pub height: i32,
}

impl Rect {
    /// A box of this height is more likely a panel than a row.
    pub const TALL: i32 = 200;

    pub fn is_known(self) -> bool {
        self.width > 0 && self.height > 0
    }

    pub fn right(self) -> i32 {
        self.left.saturating_add(self.width)
    }

    pub fn bottom(self) -> i32 {
        self.top.saturating_add(self.height)
    }

    pub fn middle(self) -> i32 {
        self.top.saturating_add(self.height / 2)
    }

    pub fn centre(self) -> [f64; 2] {
        [
            f64::from(self.left) + f64::from(self.width) / 2.0,
            f64::from(self.top) + f64::from(self.height) / 2.0,
        ]
    }

    /// How far a point is from its top left corner.
    pub fn offset_of(self, [x, y]: [f64; 2]) -> [f64; 2] {
        [x - f64::from(self.left), y - f64::from(self.top)]
    }

    pub fn has(self, point: [f64; 2]) -> bool {
        let [x, y] = self.offset_of(point);
        (0.0..f64::from(self.width)).contains(&x) && (0.0..f64::from(self.height)).contains(&y)
    }

    /// By more than a border's width.
    pub fn overlaps(self, other: Rect) -> bool {
        self.gap_across(other).max(self.transposed().gap_across(other.transposed())) < -8
    }

    /// Whether the middle of the shorter one lies within the height of the other.
    pub fn shares_line(self, other: Rect) -> bool {
        let (short, tall) = if self.height <= other.height { (self, other) } else { (other, self) };
        short.is_known() && (tall.top..tall.bottom()).contains(&short.middle())
    }

    pub fn shares_column(self, other: Rect) -> bool {
        self.transposed().shares_line(other.transposed())
    }

    /// The free space between the two from side to side, which is negative where they overlap.
    pub fn gap_across(self, other: Rect) -> i32 {
        self.left.max(other.left).saturating_sub(self.right().min(other.right()))
    }

    pub fn union(self, other: Rect) -> Rect {
        if !self.is_known() || !other.is_known() {
            return if self.is_known() { self } else { other };
        }
        let (left, top) = (self.left.min(other.left), self.top.min(other.top));
        let (right, bottom) = (self.right().max(other.right()), self.bottom().max(other.bottom()));
        Rect { left, top, width: right.saturating_sub(left), height: bottom.saturating_sub(top) }
    }

    fn transposed(self) -> Rect {
        Rect { left: self.top, top: self.left, width: self.height, height: self.width }
    }
}
