//! `status` and `report`
