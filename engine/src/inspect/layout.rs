//! Lays a directed graph out in rows, with its edges running down between the boxes.

const GAP: f64 = 14.0;
/// How often each row is sorted by where its neighbours are.
const SWEEPS: usize = 8;

/// A box, or a point where an edge crosses a row.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) row: usize,
    pub(super) centre: f64,
    pub(super) width: f64,
}

pub(super) struct Layout {
    /// The boxes, in the order given, and then the crossings.
    pub(super) places: Vec<Place>,
    /// The places that each edge goes through, its ends included.
    pub(super) routes: Vec<Vec<usize>>,
}

impl Layout {
    pub(super) fn new(widths: &[f64], edges: &[(usize, usize)]) -> Layout {
        let rows = rows(widths.len(), edges);
        let boxes =
            widths.iter().zip(&rows).map(|(&width, &row)| Place { row, centre: 0.0, width });
        let mut places: Vec<Place> = boxes.collect();
        let route = |&(from, to): &(usize, usize)| {
            let first = places.len();
            places.extend((rows[from] + 1..rows[to]).map(|row| Place {
                row,
                centre: 0.0,
                width: 0.0,
            }));
            [from].into_iter().chain(first..places.len()).chain([to]).collect()
        };
        let routes = edges.iter().map(route).collect();
        let mut layout = Layout { places, routes };
        layout.spread(rows.iter().max().map_or(0, |last| last + 1));
        layout
    }

    fn spread(&mut self, row_count: usize) {
        let mut neighbours = vec![Vec::new(); self.places.len()];
        for pair in self.routes.iter().flat_map(|route| route.windows(2)) {
            neighbours[pair[0]].push(pair[1]);
            neighbours[pair[1]].push(pair[0]);
        }
        let mut rows = vec![Vec::new(); row_count];
        self.places.iter().enumerate().for_each(|(index, place)| rows[place.row].push(index));
        for _ in 0..SWEEPS {
            for row in rows.iter().chain(rows.iter().rev()) {
                let wish = |&index: &usize| {
                    let sum: f64 = neighbours[index].iter().map(|&it| self.places[it].centre).sum();
                    (sum / neighbours[index].len().max(1) as f64, index)
                };
                self.pack(row.iter().map(wish).collect());
            }
        }
        let left = self.places.iter().map(|it| it.centre - it.width / 2.0).fold(0.0, f64::min);
        self.places.iter_mut().for_each(|place| place.centre += GAP - left);
    }

    /// Puts a row's places side by side around the middle, in the order of their wishes.
    fn pack(&mut self, mut wishes: Vec<(f64, usize)>) {
        wishes.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut left =
            wishes.iter().map(|&(_, it)| self.places[it].width + GAP).sum::<f64>() / -2.0;
        for (_, index) in wishes {
            let place = &mut self.places[index];
            place.centre = left + place.width / 2.0;
            left += place.width + GAP;
        }
    }
}

/// Each box goes in the row below the last that points at it. A cycle is broken at its newest box.
fn rows(count: usize, edges: &[(usize, usize)]) -> Vec<usize> {
    let mut rows = vec![None; count];
    for row in 0.. {
        let Some(newest) = rows.iter().rposition(Option::is_none) else { break };
        let waits =
            |at| edges.iter().any(|&(from, to)| to == at && from != at && rows[from].is_none());
        let mut ready: Vec<usize> =
            (0..count).filter(|&at| rows[at].is_none() && !waits(at)).collect();
        ready.extend(ready.is_empty().then_some(newest));
        ready.into_iter().for_each(|at| rows[at] = Some(row));
    }
    let mut rows: Vec<usize> = rows.into_iter().flatten().collect();
    // One that nothing points at moves down to what it points at.
    for at in (0..count).filter(|&at| edges.iter().all(|edge| edge.1 != at)) {
        let below = edges.iter().filter(|edge| edge.0 == at).map(|edge| rows[edge.1]).min();
        rows[at] = below.unwrap_or(0).saturating_sub(1);
    }
    rows
}
