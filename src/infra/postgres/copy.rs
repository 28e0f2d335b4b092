//! Rows in the binary format of COPY, which loads them in about half the time of an INSERT.

use sqlx::{Encode, Postgres, postgres::PgArgumentBuffer};

/// The signature, the flags (none) and the length of the header extension (0).
const HEADER: &[u8] = b"PGCOPY\n\xFF\r\n\0\0\0\0\0\0\0\0\0";
/// A row with this field count ends the data.
const TRAILER: i16 = -1;

/// The data of one COPY statement.
pub struct CopyBuffer(PgArgumentBuffer);

impl Default for CopyBuffer {
    fn default() -> Self {
        let mut buffer = PgArgumentBuffer::default();
        buffer.extend(HEADER);
        Self(buffer)
    }
}

impl CopyBuffer {
    /// Appends a row of `values`, none of which may be null. Fails if a value can't be encoded.
    pub fn push_row(&mut self, values: &[&dyn Encode<'_, Postgres>]) -> sqlx::Result<()> {
        self.0.extend((values.len() as u16).to_be_bytes());
        for value in values {
            // The value's length precedes it, and is filled in after encoding.
            let length_offset = self.0.len();
            let value_offset = length_offset + size_of::<u32>();
            self.0.resize(value_offset, 0);
            let _is_null = value.encode_by_ref(&mut self.0).map_err(sqlx::Error::Encode)?;
            let length = (self.0.len() - value_offset) as u32;
            self.0[length_offset..value_offset].copy_from_slice(&length.to_be_bytes());
        }
        Ok(())
    }

    pub(super) fn into_bytes(mut self) -> Vec<u8> {
        self.0.extend(TRAILER.to_be_bytes());
        std::mem::take(&mut *self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prefixes_a_row_with_its_field_count_and_a_value_with_its_length() {
        let mut buffer = CopyBuffer::default();
        buffer.push_row(&[&"ab", &7_i16]).unwrap();
        let expected = [HEADER, b"\0\x02", b"\0\0\0\x02ab", b"\0\0\0\x02\0\x07", b"\xFF\xFF"].concat();
        assert_eq!(buffer.into_bytes(), expected);
    }
}
