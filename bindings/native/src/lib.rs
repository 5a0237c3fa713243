//! Decodes Parquet on libuv's threads, and hands JavaScript the Arrow buffers.

use std::fs::File;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use arrow_array::cast::AsArray;
use arrow_array::{Array, RecordBatch};
use arrow_schema::{DataType, Schema, TimeUnit};
use napi::bindgen_prelude::{AsyncTask, Int32Array, Uint8Array};
use napi::{Env, Error, Task};
use napi_derive::napi;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder,
};
use parquet::basic::{Encoding, Type};
use parquet::errors::Result;
use parquet::file::metadata::ColumnChunkMetaData;

/// An array's buffers. `ArrowArray` in src/input/columnar/arrays.ts describes the fields.
#[napi(object, object_from_js = false)]
pub struct Buffers {
    pub length: u32,
    pub values: Uint8Array,
    pub width: u32,
    pub offsets: Option<Int32Array>,
    pub validity: Option<Uint8Array>,
    pub first_bit: u32,
}

/// An array, whose values are indexes if it has a dictionary.
#[napi(object, object_from_js = false)]
pub struct DecodedArray {
    pub array: Buffers,
    pub dictionary: Option<Buffers>,
}

#[napi(object, object_from_js = false)]
pub struct DecodedRows {
    pub rows: u32,
    pub columns: Vec<DecodedArray>,
}

/// Copies an array's buffers. Those that the reader makes are never slices, so they start at their first row.
fn buffers(array: &dyn Array) -> Buffers {
    let data = array.to_data();
    let width = match data.data_type() {
        DataType::FixedSizeBinary(width) => *width as usize,
        DataType::Dictionary(index, _) => index.primitive_width().unwrap_or(0),
        other => other.primitive_width().unwrap_or(0),
    };
    let has_offsets = data.buffers().len() == 2;
    Buffers {
        length: data.len() as u32,
        values: data.buffers().last().map_or(Vec::new(), |buffer| buffer.to_vec()).into(),
        width: width as u32,
        offsets: has_offsets.then(|| data.buffer::<i32>(0).to_vec().into()),
        validity: data.nulls().map(|nulls| nulls.inner().sliced().to_vec().into()),
        first_bit: 0,
    }
}

fn decoded_rows(batch: RecordBatch) -> DecodedRows {
    let columns = batch.columns().iter().map(|column| DecodedArray {
        array: buffers(column),
        dictionary: column.as_any_dictionary_opt().map(|indexed| buffers(indexed.values())),
    });
    DecodedRows { rows: batch.num_rows() as u32, columns: columns.collect() }
}

/// Whether no page has fallen back to plain values, as far as the footer tells.
fn is_all_indexes(chunk: &ColumnChunkMetaData) -> bool {
    let is_indexes = |encoding| matches!(encoding, Encoding::RLE_DICTIONARY | Encoding::PLAIN_DICTIONARY);
    match chunk.page_encoding_stats_mask() {
        Some(pages) => pages.encodings().all(is_indexes),
        None => chunk.encodings().any(is_indexes),
    }
}

struct Cursor {
    path: String,
    groups: Range<u32>,
    columns: Vec<u32>,
    batch_rows: u32,
    metadata: Option<ArrowReaderMetadata>,
    reader: Option<ParquetRecordBatchReader>,
}

impl Cursor {
    /// Reads a row group with its dictionaries kept, and INT96 as microseconds, which reach past the year 2262.
    fn open_group(&mut self, group: usize) -> Result<ParquetRecordBatchReader> {
        let file = File::open(&self.path)?;
        let options = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
        let plain = match &self.metadata {
            Some(metadata) => metadata,
            None => self.metadata.insert(ArrowReaderMetadata::load(&file, options.clone())?),
        };
        let mut fields = plain.schema().fields().to_vec();
        for (leaf, chunk) in plain.metadata().row_group(group).columns().iter().enumerate() {
            let field = &mut fields[plain.parquet_schema().get_column_root_idx(leaf)];
            let data_type = match field.data_type() {
                DataType::Timestamp(..) if chunk.column_type() == Type::INT96 => {
                    DataType::Timestamp(TimeUnit::Microsecond, None)
                }
                DataType::Utf8 if is_all_indexes(chunk) => {
                    DataType::Dictionary(DataType::Int32.into(), DataType::Utf8.into())
                }
                _ => continue,
            };
            *field = Arc::new(field.as_ref().clone().with_data_type(data_type));
        }
        let options = options.with_schema(Arc::new(Schema::new(fields)));
        let roots = self.columns.iter().map(|&column| column as usize);
        ParquetRecordBatchReaderBuilder::new_with_metadata(
            file,
            ArrowReaderMetadata::try_new(plain.metadata().clone(), options)?,
        )
        .with_projection(ProjectionMask::roots(plain.parquet_schema(), roots))
        .with_row_groups(vec![group])
        .with_batch_size(self.batch_rows as usize)
        .build()
    }

    fn next(&mut self) -> Result<Option<DecodedRows>> {
        loop {
            if let Some(batch) = self.reader.as_mut().and_then(Iterator::next) {
                return Ok(Some(decoded_rows(batch?)));
            }
            self.reader = None;
            let Some(group) = self.groups.next() else { return Ok(None) };
            self.reader = Some(self.open_group(group as usize)?);
        }
    }
}

pub struct NextBatch(Arc<Mutex<Cursor>>);

#[napi]
impl Task for NextBatch {
    type Output = Option<DecodedRows>;
    type JsValue = Option<DecodedRows>;

    fn compute(&mut self) -> napi::Result<Self::Output> {
        // A damaged file can make the decoder panic, which must not end the process.
        catch_unwind(AssertUnwindSafe(|| self.0.lock().unwrap().next()))
            .map_err(|_| Error::from_reason("its pages are malformed"))?
            .map_err(|error| Error::from_reason(error.to_string()))
    }

    fn resolve(&mut self, _: Env, output: Self::Output) -> napi::Result<Self::JsValue> {
        Ok(output)
    }
}

/// Reads some top-level columns of the row groups from `start` to `end`.
#[napi]
pub struct ParquetReader(Arc<Mutex<Cursor>>);

#[napi]
impl ParquetReader {
    #[napi(constructor)]
    pub fn new(path: String, start: u32, end: u32, columns: Vec<u32>, batch_rows: u32) -> Self {
        let cursor = Cursor { path, groups: start..end, columns, batch_rows, metadata: None, reader: None };
        Self(Arc::new(Mutex::new(cursor)))
    }

    /// The next rows, or null after the last.
    #[napi]
    pub fn next(&self) -> AsyncTask<NextBatch> {
        AsyncTask::new(NextBatch(self.0.clone()))
    }
}
